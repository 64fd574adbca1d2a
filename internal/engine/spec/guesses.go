package spec

import (
	"github.com/massdebug/massdebug/drawq"
	"github.com/massdebug/massdebug/ecs"
)

// Guesses fills in what a [Spec] leaves open, as of one tick.
type Guesses struct {
	Position Field `json:"position,omitzero"`
	// OtherPositions come after the spec's ExtraPositions. An array keeps Guesses comparable.
	OtherPositions [15]Field `json:"other_positions,omitzero"`
	UID            Field     `json:"uid,omitzero"`
	// Space includes its declared parts.
	Space    drawq.Space `json:"space,omitzero"`
	Reasons  Reasons     `json:"reasons,omitzero"`
	Warnings Warnings    `json:"warnings,omitzero"`
}

// Field is a path in a registered component. The zero Field is none.
type Field struct {
	Found     bool   `json:"found,omitzero"`
	Component ecs.ID `json:"component,omitzero"`
	Path      string `json:"path,omitzero"`
}

// Reasons says why each guess was made. That of something declared is empty.
type Reasons struct {
	Position   string `json:"position,omitzero"`
	UID        string `json:"uid,omitzero"`
	Dimensions string `json:"dimensions,omitzero"`
	Up         string `json:"up,omitzero"`
	Unit       string `json:"unit,omitzero"`
}

// Warnings says what a sample of the world showed to be wrong. Each is a sentence, or empty.
type Warnings struct {
	LostDetail  string `json:"lost_detail,omitzero"`
	RepeatedUID string `json:"repeated_uid,omitzero"`
}

// AppendTo adds those that are not empty to a list.
func (w *Warnings) AppendTo(list []drawq.Warning) []drawq.Warning {
	if w.LostDetail != "" {
		list = append(list, drawq.Warning{Kind: drawq.LostDetail, Detail: w.LostDetail})
	}
	if w.RepeatedUID != "" {
		list = append(list, drawq.Warning{Kind: drawq.RepeatedUID, Detail: w.RepeatedUID})
	}
	return list
}
