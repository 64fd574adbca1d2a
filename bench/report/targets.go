package main

// target bounds the time of one case by that of another.
type target struct {
	job, ours string
	// The bound is ours ≤ factor × peer, or with faster set, peer ≥ factor × ours.
	faster     bool
	factor     float64
	peer, what string
}

const (
	frame     = "Frame/n=1000000/impl=tuned"
	uidFloor  = "Frame/n=1000000/impl=floor"
	unlimited = "Budget/n=1000000/budget=unlimited/impl=tuned"
)

func atMost(job, ours string, factor float64, peer, what string) target {
	return target{job, ours, false, factor, peer, what}
}

func atLeast(job, ours string, factor float64, peer, what string) target {
	return target{job, ours, true, factor, peer, what}
}

func nearFloor(job, ours string, factor float64) target {
	return atMost(job, ours, factor, uidFloor, "reading the UIDs")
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

var targets = []target{
	nearFloor("default frame", frame, 2),
	atLeast("default frame", frame, 4, "Frame/n=1000000/impl=arche-loop", "a bare Arche loop"),
	atLeast("default frame", frame, 5000, "Frame/n=1000000/impl=reference", "the reference"),
	atLeast("default frame", frame, 1, "Frame/n=1000000/impl=ark-heap", "a heap on Ark"),
	nearFloor("ascending UIDs", "Order/n=1000000/uids=ascending/impl=tuned", 2),
	nearFloor("descending UIDs", "Order/n=1000000/uids=descending/impl=tuned", 2),
	nearFloor("descending, UID 0 in every 256 rows", "Order/n=1000000/uids=zeros/impl=tuned", 6),
	atMost("no UID", "Order/n=1000000/uids=none/impl=tuned", 1.5, "Order/n=1000000/uids=none/impl=arche-loop", "a bare Arche entity loop"),
	nearFloor("portable kernels", "Kernels/n=1000000/kernel=go/impl=tuned", 4),
	nearFloor("1,000 tables", "Tables/n=1000000/tables=1000/impl=tuned", 3.5),
	nearFloor("battle, default frame", "Battle/n=1000000/pass=shapes/impl=tuned", 4),
	nearFloor("100 overlays", "Overlays/n=1000000/impl=tuned", 2),
	distance("50%"), distance("1%"), distance("0.01%"),
	atMost("CollectStats", "Stats/n=1000000/impl=tuned", 1.7, "Stats/n=1000000/impl=floor", "reading the flags"),
	atLeast("unlimited budget", unlimited, 100, "Budget/n=1000000/budget=unlimited/impl=reference", "the reference"),
	atMost("unlimited budget", unlimited, 4, "Budget/n=1000000/budget=unlimited/impl=floor", "writing its items"),
	atMost("budget 2,000", budget("2000"), 10, budget("200"), "budget 200"),
	atMost("budget 20,000", budget("20000"), 10, budget("2000"), "budget 2,000"),
	atMost("budget 200,000", budget("200000"), 10, budget("20000"), "budget 20,000"),
	atMost("budget 200,000", budget("200000"), 1, unlimited, "unlimited"),
	atMost("10 million entities", "Frame/n=10000000/impl=tuned", 12, frame, "a million"),
	atMost("1,000 entities", "Frame/n=1000/impl=tuned", 1.1, "Workers/n=1000/workers=1/impl=tuned", "one worker"),
	atLeast("a stranger's world", "Stranger/n=1000000/uid=int32/impl=tuned", 3, "Stranger/n=1000000/uid=int32/impl=arche-loop", "a bare Arche loop"),
	search("none"), search("all"),
	atMost("fingerprint", "Fingerprint/n=1000000/impl=tuned", 3, "Fingerprint/n=1000000/impl=floor", "reading every column"),
}

// bar is a line of the chart.
type bar struct{ label, name string }

var bars = []bar{
	{"floor: one core reads the UIDs", uidFloor},
	{"massdebug: selects and draws", frame},
	{"massdebug without assembly", "Kernels/n=1000000/kernel=go/impl=tuned"},
	{"top-K heap on Ark: selects only", "Frame/n=1000000/impl=ark-heap"},
	{"Arche loop: reads the UIDs only", "Frame/n=1000000/impl=arche-loop"},
}
