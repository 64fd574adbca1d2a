package docs

import (
	"math/big"
	"net/netip"
	"os"
	"regexp"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	ark "github.com/mlange-42/ark/ecs"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/massdebug/massdebug/arkdebug"
	"github.com/massdebug/massdebug/debugcore"
)

// Every expression in the tables of the page about search must compile, and must know all of its names.
func TestExpressions(t *testing.T) {
	expressions := expressionsIn(t, "reference/search.md")
	require.Greater(t, len(expressions), 60)
	d := attachWorldOfExpressions(t)
	for _, expression := range expressions {
		query := debugcore.Query{Columns: []string{expression}, Limit: 1}
		_, err := d.Select(query) // starts keeping the previous tick
		if !assert.NoError(t, err, expression) {
			continue
		}
		for range 50 {
			d.Tick()
		}
		table, err := d.Select(query)
		require.NoError(t, err, expression)
		assert.Empty(t, table.LeftOut, expression)
	}
}

// expressionsIn returns the code in the first column of each table whose first heading is "expression".
func expressionsIn(t *testing.T, path string) []string {
	text, err := os.ReadFile(path)
	require.NoError(t, err)
	code := regexp.MustCompile("`([^`]+)`")
	var expressions []string
	inTable := false
	for line := range strings.Lines(string(text)) {
		inTable = strings.HasPrefix(line, "| expression |") || inTable && strings.HasPrefix(line, "|")
		if !inTable {
			continue
		}
		firstCell, _, _ := strings.Cut(line, " | ")
		for _, match := range code.FindAllStringSubmatch(firstCell, -1) {
			expressions = append(expressions, strings.ReplaceAll(match[1], `\|`, "|"))
		}
	}
	return expressions
}

type crop uint8

func (crop) String() string { return "Rye" }

// attachWorldOfExpressions returns a debugger for a world with all the types that the expressions name.
func attachWorldOfExpressions(t *testing.T) *debugcore.Debugger {
	type (
		lot struct {
			Crop crop
			Size int
		}
		claim struct {
			By  ark.Entity
			Lot int
		}
		item struct {
			Weight int
			Worn   bool
		}
		Serial   int
		Position struct{ X, Y float32 }
		Velocity struct{ X, Y float32 }
		Cell     struct{ X, Y int }
		Home     struct{ At Position }
		Route    struct{ Points []Position }
		Health   struct{ Current int }
		Dying    struct{}
		Player   struct{}
		Spark    struct{}
		Mind     struct{ Asleep bool }
		Loot     struct{ State uint8 }
		Status   struct{ Flags uint16 }
		Name     struct{ Text string }
		Order    struct{ Item string }
		Purse    struct{ Coins int }
		Bag      struct{ Items []item }
		Grid     struct{ Cells [][]int }
		Haul     struct{ Steps int }
		Brain    struct{ Task any }
		Errand   struct{ Stall ark.Entity }
		Squad    struct{ Members []ark.Entity }
		ChildOf  struct{ ark.RelationMarker }
		Timer    struct{ Left time.Duration }
		Born     struct{ At time.Time }
		Clock    struct{ Now time.Time }
		Stats    struct{ Hits atomic.Int64 }
		Tracing  struct {
			Target ark.Entity
			Lost   bool
		}
		Depot struct {
			Goods map[string]int
			Open  bool
		}
		Net struct {
			ID   [16]byte
			Addr netip.Addr
		}
		Bank struct {
			Debt *big.Int
			Rate *big.Rat
		}
		Farm struct {
			Silos  map[crop]int
			Lots   map[lot]int
			Plots  map[Cell]int
			Pairs  map[[2]int]int
			Visits map[time.Time]int
			Debts  map[ark.Entity]int
			Claims map[claim]int
		}
	)
	w := ark.NewWorld()
	ark.NewMap8[Position, Velocity, Cell, Home, Route, Health, Dying, Player](w)
	ark.NewMap8[Spark, Mind, Loot, Status, Name, Order, Purse, Bag](w)
	ark.NewMap8[Grid, Errand, Squad, ChildOf, Timer, Born, Stats, Tracing](w)
	farm := &Farm{Silos: map[crop]int{0: 1}, Lots: map[lot]int{{}: 1}} // so that the name of the crop occurs
	ark.NewMap3[Depot, Net, Bank](w)
	ark.NewMap1[Farm](w).NewEntity(farm)
	ark.AddResource(w, &Clock{})
	for _, serial := range []Serial{7, 42} {
		ark.NewMap2[Serial, Brain](w).NewEntity(&serial, &Brain{&Haul{}})
	}
	d, err := arkdebug.Attach(w,
		debugcore.WithUID("Serial"),
		debugcore.WithEnum("Loot.State", "Ready", "Expired"),
		debugcore.WithEnum("Status.Flags", "Dry", "Wet", "Burning"),
		debugcore.WithStates(debugcore.State{Key: "Agent.Sleeping", When: debugcore.Is("Mind.Asleep", true)}))
	require.NoError(t, err)
	t.Cleanup(func() { _ = d.Close() })
	return d
}
