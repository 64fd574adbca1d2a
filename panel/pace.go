package panel

import "time"

// The least time between two runs of each job.
const (
	frameInterval = time.Second / 30
	statsInterval = time.Second / 3
	// idleInterval is for a world that is paused or missing.
	idleInterval = time.Second / 4
	// hurriedMapInterval is for the density map while the user moves the camera.
	hurriedMapInterval = time.Second / 10
)

// How a viewer splits its share of the host's time.
const (
	framePart   = 0.45
	statsPart   = 0.12
	densityPart = 0.23
	pollPart    = 0.2 // the open tab and the overview
	// hurriedShare is what all jobs may take while the user waits for one.
	hurriedShare = 0.15
)

// pace spaces the runs of one job inside Tick, so that it takes a bounded share of the host's
// time however large the world or the budget is.
type pace struct {
	last time.Time
	// cost is that of the last run, and before that of the one before it.
	cost, before time.Duration
}

// measure runs the job, and returns how long it took.
func (p *pace) measure(job func()) time.Duration {
	p.last = time.Now()
	job()
	p.before, p.cost = p.cost, time.Since(p.last)
	return p.cost
}

// due returns when the job may run again. One slow run counts only in part: as a rule it grew a
// buffer or lost the CPU, and would freeze the view for many times its own length.
func (p *pace) due(interval time.Duration, share float64) time.Time {
	return p.last.Add(max(interval, time.Duration(float64(min(p.cost, 3*p.before))/share)))
}
