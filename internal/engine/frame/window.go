package frame

// window is the sort keys that a scan collects for a category: those after from, up to and including
// the shortlist's bound. All the entities up to from are candidates already.
type window struct {
	shortlist
	group     int
	archetype uint64 // of a reserve; see sample.go
	rows      int    // that could draw
	from      sortKey
	asked     int // the sum of what this frame's scans wanted
	mode      windowMode

	budgetUse
}

type windowMode uint8

const (
	closed     windowMode = iota
	shortlists            // the lowest sort keys
	takesAll              // without a shortlist, which would hold most of them anyway
)

// stratum is a run of tables, as one category scans it.
type stratum struct {
	group, run int
	// reserve indexes the window of its archetype, under the Sample ranking; otherwise it is -1.
	reserve int
}

// open readies the window for a scan that finds so many more entities, or all if it is 0.
func (w *window) open(wanted int) {
	if w.asked += wanted; wanted == 0 || wanted >= w.rows/2 {
		w.mode, w.bound = takesAll, lastKey
		return
	}
	w.mode = shortlists
	w.reset(wanted)
}

// reopen readies the window for another scan, after one that gave too few sort keys. The rest of
// the entities probably draw nothing, or share a key, as often as those did.
func (w *window) reopen(needed int) {
	const maxGrowth = 4
	if w.asked == w.wanted && len(w.picks) > 2*w.wanted { // one crowded key says little about the rest
		w.open(withMargin(needed))
		return
	}
	growth := min(1.5*float64(max(needed-w.keys, 1))/float64(max(w.keys, 1)), maxGrowth)
	w.open(withMargin(int(min(float64(w.asked)*max(growth, 0.25), float64(w.rows)))))
}

// withMargin allows for a few entities that draw nothing, which would otherwise cost a second scan.
func withMargin(n int) int { return n + n/16 + 8 }

// addWindow appends a closed window, in the memory of one from an earlier frame.
func addWindow(windows []window, group int) []window {
	windows = resize(windows, len(windows)+1)
	w := &windows[len(windows)-1]
	*w = window{shortlist: shortlist{picks: w.picks[:0]}, group: group}
	return windows
}

// openWindows finds the strata, and opens the windows for a frame's first scan.
func (t *tuned) openWindows() {
	r := &t.request
	t.windows, t.reserves, t.strata, t.resumed, t.budget = t.windows[:0], t.reserves[:0], t.strata[:0], false, 0
	for group := range r.Groups {
		t.windows = addWindow(t.windows, group)
		w, first := &t.windows[group], len(t.strata)
		for i := range t.snapshot.Runs {
			if run := &t.snapshot.Runs[i]; r.couldDraw(t.snapshot, group, &run.Mask) {
				w.rows += run.Rows
				t.strata = append(t.strata, stratum{group: group, run: i, reserve: -1})
			}
		}
		if r.Budget == 0 || w.rows <= r.Budget {
			w.open(0)
			continue
		}
		t.budget = r.Budget
		if w.open(withMargin(min(r.Budget, w.rows/2))); w.mode == takesAll {
			continue
		}
		if t.guessBound(w); r.Ranking.Sample {
			t.openReserves(t.strata[first:])
		}
	}
}

// widenWindows closes the windows that have their answer, and moves the others on.
func (t *tuned) widenWindows() {
	t.resumed = true
	for i := range t.windows {
		w := &t.windows[i]
		if w.from, w.mode = w.bound, closed; w.from != lastKey && (!w.cut || w.from.less(w.firstCut)) {
			w.reopen(t.budget + 1)
			t.guessBound(w)
		}
	}
	for i := range t.reserves {
		w := &t.reserves[i]
		if w.from, w.mode = w.bound, closed; w.from != lastKey && w.keys < sampleRounds(t.budget) {
			w.openReserve(4 * w.asked)
		}
	}
}

// planScan lists the tables that need more candidates, if any do. A span's Category is its stratum.
func (t *tuned) planScan() bool {
	t.plan.Reset()
	for i, s := range t.strata {
		w, reserve := t.windowsOf(s)
		if w.mode != closed && (reserve == nil || !t.resumed || reserve.from != lastKey) ||
			reserve != nil && reserve.mode != closed && w.from != lastKey {
			t.plan.AddRun(t.snapshot, i, &t.snapshot.Runs[s.run])
		}
	}
	return t.plan.Tasks() > 0
}

func (t *tuned) windowsOf(s stratum) (category, reserve *window) {
	if s.reserve >= 0 {
		reserve = &t.reserves[s.reserve]
	}
	return &t.windows[s.group], reserve
}
