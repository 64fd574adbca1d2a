package flatten

import (
	"bytes"

	"github.com/massdebug/massdebug/ecs"
	"github.com/massdebug/massdebug/internal/engine/kernel"
)

// This file spares flattening a piece of a column that has not been written. What its references lead to may have
// changed all the same. But if they are few, as when every entity points to the same settings, it is enough to follow those.

// maxNoted is the most references that a piece may have for Revisit to be used.
const maxNoted = 16

// References says where the different references in a piece of a list are.
type References struct {
	noted [maxNoted]notedPart
	count int
	// complete means that noted has them all.
	complete bool
}

type notedPart struct {
	plan *Plan
	at   int // from the start of the piece; negative for a part that begins before it
}

// AreFew reports whether [Worker.Revisit] can be used.
func (r *References) AreFew() bool { return r.complete }

func (w *Worker) startNoting(found *References, piece ecs.Column) {
	w.noting = found
	w.pieceAddress = uintptr(piece.Base)
	if found != nil {
		found.count = 0
		found.complete = true
	}
}

// note adds the part in a row of a column to the references that are being collected, if any are.
func (w *Worker) note(column ecs.Column, row int, p *Plan) {
	if w.noting != nil {
		w.addNote(uintptr(column.At(row)), p)
	}
}

func (w *Worker) addNote(address uintptr, p *Plan) {
	r := w.noting
	if r.count == maxNoted {
		r.complete = false
		w.noting = nil
		return
	}
	r.noted[r.count] = notedPart{p, int(address - w.pieceAddress)}
	r.count++
}

// Revisit copies all that a piece of a list leads to, and returns its size as Flatten does. The piece must be as it was when
// Flatten noted its references. Revisit reports whether recorded is still its recorded form, which it is not if a target
// has moved in the heap.
func (w *Worker) Revisit(recorded []byte, start int, list ecs.Column, references *References) (reached int64, same bool) {
	defer w.unlock()
	w.piece++
	same = true
	for _, part := range references.noted[:references.count] {
		now := w.rewriteApart(kernel.Field(list, uintptr(start+part.at)), part.plan)
		was := recorded[max(part.at, 0):min(part.at+len(now), len(recorded))]
		same = same && bytes.HasPrefix(now[max(-part.at, 0):], was)
	}
	return w.copyTargets(), same
}
