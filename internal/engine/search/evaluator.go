package search

import (
	"github.com/massdebug/massdebug/internal/engine/kernel"
	"github.com/massdebug/massdebug/internal/engine/scan"
)

// An evaluator runs an expression on one worker's block.
type evaluator struct {
	*scan.Block

	// Two stacks, sized by the expression's depth so that no run allocates.
	bits                []kernel.Bits
	lanes               []kernel.Lanes
	usedBits, usedLanes int

	_ [kernel.LineBytes]byte
}

func newEvaluators(workers, depth int) []evaluator {
	evaluators := make([]evaluator, workers)
	for i := range evaluators {
		evaluators[i] = evaluator{bits: make([]kernel.Bits, 2*depth+4), lanes: make([]kernel.Lanes, depth+3)}
	}
	return evaluators
}

func (e *evaluator) begin(b *scan.Block) { e.Block, e.usedBits, e.usedLanes = b, 0, 0 }

func (e *evaluator) borrowBits() *kernel.Bits {
	e.usedBits++
	return &e.bits[e.usedBits-1]
}

func (e *evaluator) borrowLanes() *kernel.Lanes {
	e.usedLanes++
	return &e.lanes[e.usedLanes-1]
}

func (e *evaluator) returnBits(n int)  { e.usedBits -= n }
func (e *evaluator) returnLanes(n int) { e.usedLanes -= n }
