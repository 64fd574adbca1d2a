package main

import (
	"strings"
	"time"
)

// target limits the time of one of the debugger's cases, relative to a baseline case.
type target struct {
	// job is the row's label, and ours is the name of the debugger's case.
	job, ours string
	// The bound is ours ≤ factor × peer or, if faster is set, peer ≥ factor × ours. If factor is
	// noTarget, the ratio is shown but not judged.
	faster bool
	factor float64
	// peer is the name of the baseline case, and peerLabel is its label. Without a peer, the row shows
	// only the time.
	peer, peerLabel string
	// slowest judges the longest run of ours, and not the median.
	slowest bool
	// limit, if set, bounds the time itself.
	limit time.Duration
}

const (
	movingFrame = "Moving/n=1000000/impl=tuned"
	uidFloor    = "Moving/n=1000000/impl=floor"
	heap        = "Moving/n=1000000/impl=ark-heap"
	drawingHeap = "Moving/n=1000000/impl=ark-heap-draws"
	archeLoop   = "Moving/n=1000000/impl=arche-loop"
	recordTick  = "Record/n=1000000/impl=tuned"
	copyFloor   = "Record/n=1000000/impl=floor"
	stepBack    = "StepBack/n=1000000/from=memory/impl=replay"
	seek        = "Seek/n=1000000/ticks=200/impl=replay"
)

func atMost(job, ours string, factor float64, peer, peerLabel string) target {
	return target{job: job, ours: ours, factor: factor, peer: peer, peerLabel: peerLabel}
}

func atLeast(job, ours string, factor float64, peer, peerLabel string) target {
	return target{job: job, ours: ours, faster: true, factor: factor, peer: peer, peerLabel: peerLabel}
}

func nearFloor(job, ours string, factor float64) target {
	return atMost(job, ours, factor, uidFloor, "reading the UIDs")
}

// ownFloor compares a case with the floor of the same name.
func ownFloor(job, name string, factor float64, peerLabel string) target {
	return atMost(job, name+"/impl=tuned", factor, name+"/impl=floor", peerLabel)
}

func moving(variant string) string { return "Moving/n=1000000/" + variant + "/impl=tuned" }

func smallFrame(entities, n string, factor float64) target {
	name := "Moving/n=" + n
	return atLeast("a frame of "+entities, name+"/impl=tuned", factor, name+"/impl=ark-heap-draws", "a heap that draws")
}

func tripwire(tables, ecs, variant string, limit time.Duration) target {
	name := "Tripwire/n=1000000/" + variant + "/ecs=" + strings.ToLower(ecs)
	job := "a search in each tick, " + tables + " on " + ecs
	t := atMost(job, name+"/impl=tuned", noTarget, name+"/impl=loop", "a hand-written loop")
	t.limit = limit
	return t
}

func compute(job, form string, factor float64) target {
	return ownFloor(job, "Compute/n=1000000/form="+form, factor, "reading its column")
}

func link(ecs string) target {
	name := "Link/n=1000000/ecs=" + strings.ToLower(ecs)
	return atMost("a search by a field of a link's target, on "+ecs, name+"/impl=tuned",
		1.5, name+"/impl=loop", "a hand-written loop")
}

func nearCopy(job, ours string, factor float64) target {
	return atMost(job, ours, factor, copyFloor, "copying the columns")
}

func nearColumn(job, ours string, factor float64) target {
	return atMost(job, ours, factor, "Prev/n=1000000/impl=floor", "copying the positions")
}

func slowest(t target) target {
	t.slowest = true
	return t
}

// noTarget is the factor of a ratio that has no target.
const noTarget = 0

func withPath(entities, n string) target {
	job := "record a tick with a path, " + entities + " entities, caches warm"
	name := "Path/n=" + n + "/cache=warm"
	return atMost(job, name+"/impl=tuned", noTarget, name+"/impl=tuned-in-memory", "without a path")
}

// section is one table of the report.
type section struct {
	title   string
	targets []target
	// repeated sections are measured together, in each of several processes. The others take minutes, so they are
	// measured in one process, and one after another, so that only the worlds of one are in memory.
	repeated bool
}

var sections = []section{
	{"Headline", headlineTargets, true},
	{"Frames", frameTargets, true},
	{"Searches", searchTargets, true},
	{"What recording adds to a tick", tickTargets, false},
	{"Recording", recordingTargets, false},
	{"The past", pastTargets, false},
	{"Long recordings", readingTargets, false},
}

var headlineTargets = []target{
	atLeast("a frame of a million", movingFrame, 2.5, heap, "a heap that only selects"),
	atLeast("a frame of a million", movingFrame, noTarget, drawingHeap, "a heap that draws"),
	nearFloor("a frame of a million", movingFrame, 1.2),
	smallFrame("100,000", "100000", 1.5),
	smallFrame("10,000", "10000", 1),
	smallFrame("1,000", "1000", 1),
}

var frameTargets = []target{
	ownFloor("a frame of the battle", "Battle/n=1000000/pass=shapes", noTarget, "reading the UIDs"),
	ownFloor("a frame of 1,000 tables", "Tables/n=1000000/tables=1000", 1.6, "reading the UIDs"),
	ownFloor("float64 positions, a 64-bit UID in 24 bytes", "Stranger/n=1000000/uid=uint64-in-struct",
		1.6, "reading the UIDs' column"),
	atMost("no UID", "Order/n=1000000/uids=none/impl=tuned",
		1.5, "Order/n=1000000/uids=none/impl=arche-loop", "an Arche loop"),
	nearFloor("without assembly", moving("kernel=go"), 4),
	ownFloor("the 100 lowest by a field", "Moving/n=1000000/viewer=second-alone", noTarget, "reading its column"),
	atMost("a moving view of 1% of the agents", "View/n=1000000/passing=1%/impl=tuned",
		1.5, "View/n=1000000/impl=floor", "reading UIDs and positions"),
	nearFloor("one selected entity", moving("viewer=selected"), 2),
	nearFloor("100 labels", "Overlays/n=1000000/impl=tuned", 2),
	ownFloor("CollectStats", "Stats/n=1000000", 1.7, "reading the flags"),
	atMost("a budget of 20,000", "Budget/n=1000000/budget=20000/impl=tuned", noTarget, movingFrame, "a budget of 200"),
	ownFloor("a marker for every entity", "Markers/n=1000000", 3.5, "copying 64 MB"),
	ownFloor("no budget: 4 million items", "Budget/n=1000000/budget=unlimited", 3.5, "writing them"),
}

var searchTargets = []target{
	ownFloor("a search that matches none", "Search/n=1000000/matching=none", 2, "reading its column"),
	ownFloor("a search that matches all", "Search/n=1000000/matching=all", 1.2, "reading its column and the UIDs"),
	compute("a search with arithmetic", "arithmetic", 2),
	compute("a search by a vector's length", "length", 2),
	compute("a sum", "sum", 1.5),
	link("Ark"),
	tripwire("50,000 relation tables", "Arche", "relations=50000/archetypes=1", 6700*time.Microsecond),
	tripwire("50,000 relation tables", "Ark", "relations=50000/archetypes=1", 6700*time.Microsecond),
	tripwire("5,000 archetypes", "Arche", "relations=1/archetypes=5000", 1600*time.Microsecond),
	tripwire("5,000 archetypes", "Ark", "relations=1/archetypes=5000", 1600*time.Microsecond),
	compute("a summary", "summary", 1.2),
	compute("a density map of 512 × 512", "density", 1.2),
	ownFloor("a fingerprint", "Fingerprint/n=1000000", 1.2, "reading every column"),
}

var recordingTargets = []target{
	nearCopy("record a tick", recordTick, 1.5),
	atLeast("record a tick", recordTick, noTarget, "Record/n=1000000/impl=gob", "encoding/gob"),
	atMost("record a tick", recordTick, 12, "Record/n=100000/impl=tuned", "100,000 entities"),
	withPath("10,000", "10000"),
	withPath("a million", "1000000"),
	atMost("BeginSystem", "BeginSystem/n=1/cache=warm/impl=tuned",
		noTarget, "BeginSystem/n=1/cache=warm/impl=floor", "reading the clock"),
	nearColumn("tripwire for a teleport", "Prev/n=1000000/impl=tuned", 2.5),
	{job: "idle Tick", ours: "Idle/n=1/cache=warm/impl=tuned"},
}

var pastTargets = []target{
	nearCopy("step back and draw, in memory", stepBack, 1),
	atMost("step back and draw, in memory", stepBack,
		12, "StepBack/n=100000/from=memory/impl=replay", "100,000 entities"),
	nearCopy("step back and draw, in a file", "StepBack/n=1000000/from=file/impl=replay", 1),
	nearCopy("open 200 ticks and draw a random one", seek, 30),
	slowest(nearCopy("open 200 ticks and draw a random one, slowest round", seek, 30)),
	atMost("open 200 ticks and draw a random one", seek, 12, "Seek/n=1000000/ticks=20/impl=replay", "20 ticks"),
	atMost("open 200 ticks", "Open/n=1000000/ticks=200/impl=replay",
		12, "Open/n=1000000/ticks=20/impl=replay", "20 ticks"),
	nearColumn("first, of a field, for each tick", "First/n=1000000/search=field/impl=replay", 2),
	nearColumn("first, of a teleport, for each tick", "First/n=1000000/search=prev/impl=replay", 2.5),
	nearCopy("history of an agent, for each tick", "History/n=1000000/impl=replay", noTarget),
	nearCopy("suspects, for each tick with 11 systems", "Suspects/n=1000000/impl=replay", 12),
	{job: "suspects, 2,000 ticks of 300 entities and 40 systems", ours: "Suspects/n=300/systems=40/impl=replay"},
	{job: "systems, 1,000 ticks of 500 entities and 40 systems", ours: "Systems/n=500/systems=40/impl=replay"},
}

// bar is a line of the chart.
type bar struct{ label, name string }

var bars = []bar{
	{"massdebug: selects and draws", movingFrame},
	{"floor: one core reads the UIDs", uidFloor},
	{"massdebug without assembly", moving("kernel=go")},
	{"heap on Ark: selects only", heap},
	{"heap on Ark: selects and draws", drawingHeap},
	{"Arche loop: reads the UIDs only", archeLoop},
}
