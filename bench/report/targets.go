package main

import (
	"strings"

	"github.com/massdebug/massdebug/bench/internal/suite"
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
}

const (
	stillFrame  = "Frame/n=1000000/impl=tuned"
	movingFrame = "Moving/n=1000000/replaced=1000/impl=tuned"
	uidFloor    = "Frame/n=1000000/impl=floor"
	unlimited   = "Budget/n=1000000/budget=unlimited/impl=tuned"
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

func view(subject, variant string) target {
	return atMost("a sample of a moving view of "+subject, "View/n=1000000/"+variant+"/impl=tuned",
		1.5, "Distance/n=1000000/impl=floor", "reading UIDs and positions")
}

func compute(job, form string, factor float64) target {
	return ownFloor(job, "Compute/n=1000000/form="+form, factor, "reading its column")
}

func total(job, form string) target {
	name := "Compute/n=1000000/form=" + form
	return atMost(job, name+"/impl=tuned", 1.5, name+"/impl=floor"+suite.InPlace, "reading its column in place")
}

func link(ecs string) target {
	name := "Link/n=1000000/ecs=" + strings.ToLower(ecs)
	return atMost("search by a field of a link's target, on "+ecs, name+"/impl=tuned",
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

func distance(passing string) target {
	return atMost("distance cull passing "+passing, "Distance/n=1000000/passing="+passing+"/impl=tuned",
		1.7, "Distance/n=1000000/impl=floor", "reading UIDs and positions")
}

func budget(count string) string { return "Budget/n=1000000/budget=" + count + "/impl=tuned" }

func search(matching string) target {
	return atMost("search matching "+matching, "Search/n=1000000/matching="+matching+"/impl=tuned",
		2, "Search/n=1000000/impl=floor", "reading its column")
}

// sections are measured one after another, so that only the worlds of one are in memory. The chart's bars are
// measured with the first.
var sections = [][]target{frameTargets, searchTargets, tickTargets, recordingTargets, pastTargets}

var frameTargets = []target{
	nearFloor("default frame, the oldest 1,000 replaced on each tick", movingFrame, 1.6),
	nearFloor("the oldest 100 replaced", moving("replaced=100"), 1.6),
	nearFloor("the oldest 50,000 replaced", moving("replaced=50000"), 1.6),
	nearFloor("the oldest 1,000 replaced, rows in order of age", moving("uids=ascending"), 1.6),
	nearFloor("a first frame", moving("frame=first"), 2),
	atMost("the first of two viewers", moving("viewer=first"), 1.2, movingFrame, "its frame alone"),
	atMost("the second, ranked by a field", moving("viewer=second"),
		1.2, moving("viewer=second-alone"), "its frame alone"),
	atMost("with a selected entity outside the budget", moving("viewer=selecting"),
		1.2, movingFrame, "its frame alone"),
	atMost("the selected entity's own frame", moving("viewer=selected"), 1.2, movingFrame, "a default frame alone"),
	view("50% of the agents", "passing=50%"),
	view("1% of the agents", "passing=1%"),
	view("0.01% of the agents", "passing=0.01%"),
	view("1% of the battle's field", "scene=battle"),
	nearFloor("default frame, a still world", stillFrame, 2),
	atLeast("default frame, a still world", stillFrame, 4, "Frame/n=1000000/impl=arche-loop", "a bare Arche loop"),
	atLeast("default frame, a still world", stillFrame, 1, "Frame/n=1000000/impl=ark-heap", "a heap on Ark"),
	nearFloor("ascending UIDs", "Order/n=1000000/uids=ascending/impl=tuned", 2),
	nearFloor("descending UIDs", "Order/n=1000000/uids=descending/impl=tuned", 2),
	nearFloor("descending, UID 0 in every 256 rows", "Order/n=1000000/uids=zeros/impl=tuned", 6),
	atMost("no UID", "Order/n=1000000/uids=none/impl=tuned",
		1.5, "Order/n=1000000/uids=none/impl=arche-loop", "a bare Arche entity loop"),
	nearFloor("portable kernels", "Kernels/n=1000000/kernel=go/impl=tuned", 4),
	nearFloor("1,000 tables", "Tables/n=1000000/tables=1000/impl=tuned", 2.2),
	nearFloor("battle, default frame", "Battle/n=1000000/pass=shapes/impl=tuned", 4),
	nearFloor("100 overlays", "Overlays/n=1000000/impl=tuned", 2),
	distance("50%"),
	distance("1%"),
	distance("0.01%"),
	atMost("CollectStats", "Stats/n=1000000/impl=tuned", 1.7, "Stats/n=1000000/impl=floor", "reading the flags"),
	atMost("CollectStats, portable kernels", "Stats/n=1000000/impl=tuned-go",
		3, "Stats/n=1000000/impl=floor", "reading the flags"),
	ownFloor("a marker for every entity", "Markers/n=1000000", 6, "copying 64 MB"),
	ownFloor("unlimited budget", "Budget/n=1000000/budget=unlimited", 5, "writing its items"),
	atMost("the same with four declared layers", unlimited+"-declared",
		noTarget, "Budget/n=1000000/budget=unlimited/impl=floor", "writing its items"),
	atMost("budget 2,000", budget("2000"), 10, budget("200"), "budget 200"),
	atMost("budget 20,000", budget("20000"), 10, budget("2000"), "budget 2,000"),
	atMost("budget 200,000", budget("200000"), 10, budget("20000"), "budget 20,000"),
	atMost("budget 200,000", budget("200000"), 1, unlimited, "unlimited"),
	atMost("10 million entities", "Frame/n=10000000/impl=tuned", 12, stillFrame, "a million"),
	atMost("1,000 entities", "Frame/n=1000/impl=tuned", 1.1, "Workers/n=1000/workers=1/impl=tuned", "one worker"),
	atLeast("a stranger's world", "Stranger/n=1000000/uid=int32/impl=tuned",
		3, "Stranger/n=1000000/uid=int32/impl=arche-loop", "a bare Arche loop"),
	ownFloor("float64 positions, a 64-bit UID in 24 bytes", "Stranger/n=1000000/uid=uint64-in-struct",
		1.6, "reading the UIDs' column"),
	ownFloor("the same, a sample of 1% in view", "Stranger/n=1000000/view=1%", 1.6, "reading both columns"),
	ownFloor("a 32-bit UID in 48 bytes", "Stranger/n=1000000/uid=in-wide-struct", 1.6, "reading the UIDs' column"),
}

var searchTargets = []target{
	search("none"),
	search("all"),
	compute("search with arithmetic", "arithmetic", 2),
	compute("search by a vector's length", "length", 2),
	compute("search of a byte", "byte", 2),
	total("sum of a float", "sum"),
	total("sum of an integer", "sum-of-integers"),
	link("Arche"),
	link("Ark"),
	compute("summary", "summary", 3),
	compute("density map of 512 × 512", "density", 2.5),
	compute("Bounds", "bounds", 1.5),
	atMost("fingerprint", "Fingerprint/n=1000000/impl=tuned",
		3, "Fingerprint/n=1000000/impl=floor", "reading every column"),
}

var recordingTargets = []target{
	nearCopy("record a tick", recordTick, 1.5),
	atLeast("record a tick", recordTick, noTarget, "Record/n=1000000/impl=gob", "encoding/gob"),
	atMost("record a tick", recordTick, 12, "Record/n=100000/impl=tuned", "100,000 entities"),
	withPath("10,000", "10000"),
	withPath("a million", "1000000"),
	atMost("BeginSystem", "BeginSystem/n=1/cache=warm/impl=tuned",
		noTarget, "BeginSystem/n=1/cache=warm/impl=floor", "reading the clock"),
	nearColumn("tripwire for a teleport", "Prev/n=1000000/impl=tuned", 3),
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
	nearColumn("first, of a teleport, for each tick", "First/n=1000000/search=prev/impl=replay", 2),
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
	{"floor: all cores read them", uidFloor + suite.AllCores},
	{"one core reads them in place", uidFloor + suite.InPlace},
	{"massdebug without assembly", moving("kernel=go")},
	{"top-K heap on Ark: selects only", "Frame/n=1000000/impl=ark-heap"},
	{"Arche loop: reads the UIDs only", "Frame/n=1000000/impl=arche-loop"},
}
