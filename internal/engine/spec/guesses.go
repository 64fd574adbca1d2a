package spec

import (
	"github.com/massdebug/massdebug/drawq"
	"github.com/massdebug/massdebug/ecs"
)

// Guesses fills in what a [Spec] does not declare, as of one tick.
type Guesses struct {
	Position Field `json:"position,omitzero"`
	// OtherPositions are tried after the spec's ExtraPositions. It is an array so that Guesses stays
	// comparable.
	OtherPositions [15]Field `json:"other_positions,omitzero"`
	UID            Field     `json:"uid,omitzero"`
	// Space is complete: it includes the parts that were declared.
	Space    drawq.Space `json:"space,omitzero"`
	Reasons  Reasons     `json:"reasons,omitzero"`
	Warnings Warnings    `json:"warnings,omitzero"`
}

// Field is a path in a registered component. The zero Field means that nothing was found.
type Field struct {
	Found     bool   `json:"found,omitzero"`
	Component ecs.ID `json:"component,omitzero"`
	Path      string `json:"path,omitzero"`
}

// Reasons says why each guess was made. The reason is empty for a setting that was declared.
type Reasons struct {
	Position   string `json:"position,omitzero"`
	UID        string `json:"uid,omitzero"`
	Dimensions string `json:"dimensions,omitzero"`
	Up         string `json:"up,omitzero"`
	Unit       string `json:"unit,omitzero"`
}

// Warnings describes the problems that a sample of the world revealed. Each is a sentence, or empty.
type Warnings struct {
	LostDetail  string `json:"lost_detail,omitzero"`
	RepeatedUID string `json:"repeated_uid,omitzero"`
}

// AppendTo appends the warnings that are not empty to a list.
func (w *Warnings) AppendTo(list []drawq.Warning) []drawq.Warning {
	if w.LostDetail != "" {
		list = append(list, drawq.Warning{Kind: drawq.LostDetail, Detail: w.LostDetail})
	}
	if w.RepeatedUID != "" {
		list = append(list, drawq.Warning{Kind: drawq.RepeatedUID, Detail: w.RepeatedUID})
	}
	return list
}
