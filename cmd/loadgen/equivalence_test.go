package main

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

const watches = " -watch Agent:Health.Current -watch Agent:Locating.Location -watch Debuff:SlowDebuff.Strength -watch Loot:LootRuntime.State"

func TestEveryPathGivesTheSameHashes(t *testing.T) {
	views := []string{
		"-layers all -budget 30 -distance 5000 -churn 0.01" + watches,
		"-scene agents -tables 9 -order descending-zeros -budget 7",
		"",
		"-layers all -budget 0 -watch-budget 0 -entities 400" + watches,
		"-layers AgentGather,LootCollectorLink,ProjTarget -budget 1 -entities 300 -frames 70",
		"-rank nearest -camera 900,-300,50 -where Team.Index==1" + watches,
		"-rank lowest:Health.Current -budget 20" + watches,
		"-entities 20k -frames 2 -budget 9000",
	}
	paths := []string{
		"-workers 64", "-kernel go -workers 2", "-workers 1", "-workers 2", "-workers 7", "-pipeline reference -workers 7",
	}
	if testing.Short() {
		views, paths = views[:2], paths[:2]
	}
	seen := map[string]bool{}
	for _, view := range views {
		view = "-frames 6 " + view
		want := measure(t, view+" -pipeline reference -workers 1")
		require.Positive(t, want.Items, view)
		seen[want.FrameHash] = true
		for _, path := range paths {
			got := measure(t, view+" "+path)
			assert.Equal(t, want.FrameHash, got.FrameHash, "%s %s", view, path)
			assert.Equal(t, want.WorldHash, got.WorldHash, "%s %s", view, path)
			assert.Equal(t, want.Rows, got.Rows, "%s %s", view, path)
		}
		assert.Equal(t, want.WorldHash, measure(t, view+" -pipeline off").WorldHash, view)
	}
	assert.Len(t, seen, len(views))
}

func TestFrameHashCoversEveryFrameAndItsText(t *testing.T) {
	hashes := map[string]bool{}
	lines := []string{
		"-frames 2", "-frames 3", "-frames 2 -seed 2", "-frames 2 -layers none", "-frames 3 -layers none",
		"-frames 2 -watch Agent:Health.Current", "-frames 2 -watch Agent:Health.Maximum",
	}
	for _, line := range lines {
		hashes[measure(t, line).FrameHash] = true
	}
	assert.Len(t, hashes, len(lines))
}

func TestFramesAllocateNothing(t *testing.T) {
	lines := []string{
		"-workers 4 -layers all",
		"-workers 7 -scene agents -entities 12k -budget 0 -layers AgentAvoidance",
		"-workers 2 -rank nearest -distance 9000 -where Health.Current<50 -fail-on nan(Locating.Location)",
	}
	if testing.Short() {
		lines = lines[:1]
	}
	for _, line := range lines {
		assert.Zero(t, *measure(t, "-frames 80 "+line+watches).AllocsPerFrame, line)
	}
}
