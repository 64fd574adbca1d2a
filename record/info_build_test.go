package record

import (
	"runtime/debug"
	"testing"

	"github.com/stretchr/testify/require"
)

func TestABuildHasNoFlags(t *testing.T) {
	build := buildOf(&debug.BuildInfo{
		GoVersion: "go1.26.0",
		Main:      debug.Module{Path: "example.com/game", Version: "v1.2.0"},
		Settings: []debug.BuildSetting{
			{Key: "-ldflags", Value: "-X main.password=secret"},
			{Key: "vcs.revision", Value: "8363220"},
			{Key: "vcs.modified", Value: "true"},
		},
	})
	require.Equal(t, Build{Module: "example.com/game", Version: "v1.2.0", Commit: "8363220", Modified: true, Go: "go1.26.0"}, build)
	require.Equal(t, "example.com/game v1.2.0, commit 8363220 with uncommitted changes, go1.26.0", build.String())
	require.Equal(t, "go1.26.0", buildOf(&debug.BuildInfo{GoVersion: "go1.26.0", Main: debug.Module{Version: "(devel)"}}).String())
}
