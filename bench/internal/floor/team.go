package floor

import "github.com/massdebug/massdebug/parallel"

// Move reads, writes or copies one part of some memory that is divided into the given number of parts.
type Move func(part, parts int)

// partsPerWorker lets the cores that are awake take over from one that is slow to wake.
const partsPerWorker = 16

// Team shares a Move among all cores. Like the debugger's time, its time includes waking the cores.
type Team struct {
	pool *parallel.Pool
	move Move
}

// NewTeam starts a worker for each core.
func NewTeam(move Move) (*Team, error) {
	pool, err := parallel.New(0)
	return &Team{pool, move}, err
}

// Run moves every part.
func (t *Team) Run() error { return t.pool.Run(t, t.parts(), t.pool.Workers()) }

// Do implements [parallel.Job].
func (t *Team) Do(_, part int) { t.move(part, t.parts()) }

func (t *Team) parts() int { return partsPerWorker * t.pool.Workers() }

// Close stops the workers.
func (t *Team) Close() error {
	t.pool.Close()
	return nil
}
