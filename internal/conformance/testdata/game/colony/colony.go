// Package colony has the model's resources.
package colony

type Nest struct{ stores map[string]int }

func NewNest() *Nest { return &Nest{map[string]int{"honey": 3}} }
