package frame

// window is the range of sort keys that a scan collects for a category: those after from, up to and
// including the shortlist's bound. The entities up to from are already candidates.
type window struct {
	shortlist
	group     int
	archetype uint64 // the archetypeKey, if the window is a reserve; see sample.go
	rows      int    // how many entities could draw
	from      sortKey
	asked     int // how many entities this frame's scans have wanted, in total
	mode      windowMode

	budgetUse
}

// windowMode says what the next scan collects for a window.
type windowMode uint8

const (
	modeClosed    windowMode = iota // nothing
	modeShortlist                   // the entities with the lowest sort keys
	modeAll                         // every entity, because a shortlist would hold most of them anyway
)

// groupRun is a run of tables, as scanned for one group. A run appears once for each group that could
// draw in it.
type groupRun struct {
	group, run int
	// reserve is the index in tuned.reserves of the run's archetype, or -1 if it has no reserve.
	reserve int
}

// open prepares the window for a scan that finds wanted more entities, or all of them if wanted is 0.
func (w *window) open(wanted int) {
	w.asked += wanted
	if wanted == 0 || wanted >= w.rows/2 {
		w.mode = modeAll
		w.bound = lastKey
		return
	}
	w.mode = modeShortlist
	w.reset(wanted)
}

// reopen prepares the window for another scan, after one that gave too few sort keys. To size the scan,
// it assumes that the remaining entities draw nothing, or share a key, as often as those seen so far.
func (w *window) reopen(needed int) {
	const minGrowth, maxGrowth = 0.25, 4
	afterFirstScan := w.asked == w.wanted
	if afterFirstScan && len(w.picks) > 2*w.wanted { // one large tie says little about the rest
		w.open(withMargin(needed))
		return
	}
	missing := float64(max(needed-w.keys, 1))
	found := float64(max(w.keys, 1))
	growth := max(min(1.5*missing/found, maxGrowth), minGrowth)
	wanted := min(float64(w.asked)*growth, float64(w.rows))
	w.open(withMargin(int(wanted)))
}

// withMargin allows for a few entities that draw nothing, which would otherwise cost a second scan.
func withMargin(n int) int { return n + n/16 + 8 }

// addWindow appends a closed window. It reuses the memory of a window from an earlier frame.
func addWindow(windows []window, group int) []window {
	windows = extend(windows, len(windows)+1)
	w := &windows[len(windows)-1]
	*w = window{shortlist: shortlist{picks: w.picks[:0]}, group: group}
	return windows
}

// openWindows lists the runs that each group could draw in, and opens the windows for a frame's first scan.
func (t *tuned) openWindows() {
	r := &t.request
	t.windows = t.windows[:0]
	t.reserves = t.reserves[:0]
	t.groupRuns = t.groupRuns[:0]
	t.resumed = false
	t.budget = 0
	for group := range r.Groups {
		t.windows = addWindow(t.windows, group)
		w := &t.windows[group]
		firstRun := len(t.groupRuns)
		for i := range t.snapshot.TableRuns {
			if run := &t.snapshot.TableRuns[i]; r.couldDraw(t.snapshot, group, &run.Mask) {
				w.rows += run.Rows
				t.groupRuns = append(t.groupRuns, groupRun{group: group, run: i, reserve: -1})
			}
		}
		if r.Budget == 0 || w.rows <= r.Budget {
			w.open(0)
			continue
		}
		t.budget = r.Budget
		w.open(withMargin(min(r.Budget, w.rows/2)))
		if w.mode == modeAll {
			continue
		}
		t.guessBound(w)
		if r.Ranking.Sample {
			t.openReserves(t.groupRuns[firstRun:])
		}
	}
}

// advanceWindows closes the windows that have found enough entities, and reopens each of the others to
// start from its bound.
func (t *tuned) advanceWindows() {
	t.resumed = true
	for i := range t.windows {
		w := &t.windows[i]
		w.from = w.bound
		w.mode = modeClosed
		// The cull is final once the scans have covered the first sort key that it cuts.
		final := w.cut && !w.from.less(w.firstCut)
		if !w.exhausted() && !final {
			w.reopen(t.budget + 1)
			t.guessBound(w)
		}
	}
	for i := range t.reserves {
		w := &t.reserves[i]
		w.from = w.bound
		w.mode = modeClosed
		if !w.exhausted() && w.keys < sampleRounds(t.budget) {
			w.openReserve(4 * w.asked)
		}
	}
}

// exhausted reports whether earlier scans have made candidates of all the window's entities.
func (w *window) exhausted() bool { return w.from == lastKey }

// planScan fills t.plan with the tables in which more candidates must be found, if there are any. The
// Category of each span is an index into t.groupRuns.
func (t *tuned) planScan() {
	t.plan.Reset()
	for i, gr := range t.groupRuns {
		// If either of a run's windows is exhausted, the run has nothing new for the other.
		w, reserve := t.windowsOf(gr)
		forCategory := w.mode != modeClosed && (reserve == nil || !t.resumed || !reserve.exhausted())
		forReserve := reserve != nil && reserve.mode != modeClosed && !w.exhausted()
		if forCategory || forReserve {
			t.plan.AddTableRun(t.snapshot, i, &t.snapshot.TableRuns[gr.run])
		}
	}
}

// windowsOf returns the window of a run's category, and that of its archetype, which may be nil.
func (t *tuned) windowsOf(gr groupRun) (category, reserve *window) {
	if gr.reserve >= 0 {
		reserve = &t.reserves[gr.reserve]
	}
	return &t.windows[gr.group], reserve
}
