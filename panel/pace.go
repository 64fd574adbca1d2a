package panel

import "time"

// The minimum interval at which each job repeats.
const (
	frameInterval = time.Second / 30
	statsInterval = time.Second / 3
	// idleInterval is for a world that is paused or missing.
	idleInterval = time.Second / 4
	// hurriedDensityInterval is for the density map while the user moves the camera.
	hurriedDensityInterval = time.Second / 10
)

// How a viewer splits its share of the host's time.
const (
	framePart   = 0.45
	statsPart   = 0.12
	densityPart = 0.23
	pollPart    = 0.2 // the open tab and the overview
	// hurriedShare is the share of the host's time that a job may take while the user is waiting for it.
	hurriedShare = 0.15
)

// pace schedules one recurring job inside Tick, so that the job takes a bounded share of the host's
// time however large the world or the budget is.
type pace struct {
	last time.Time // when the job last started
	// cost is how long the job took last time, and previousCost how long it took the time before.
	cost, previousCost time.Duration
}

// measure runs the job, and returns how long it took.
func (p *pace) measure(job func()) time.Duration {
	p.last = time.Now()
	job()
	p.previousCost = p.cost
	p.cost = time.Since(p.last)
	return p.cost
}

// due returns when the job may run again.
func (p *pace) due(interval time.Duration, share float64) time.Time {
	// A single spike is capped. It usually means that the job grew a buffer or lost the CPU, and
	// counting it in full would freeze the view for many times its length.
	cost := min(p.cost, 3*p.previousCost)
	wait := time.Duration(float64(cost) / share)
	return p.last.Add(max(interval, wait))
}
