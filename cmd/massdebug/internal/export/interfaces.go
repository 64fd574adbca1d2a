package export

import (
	"context"
	"iter"
	"slices"

	"github.com/massdebug/massdebug/internal/engine/past"
	"github.com/massdebug/massdebug/internal/engine/search"
	"github.com/massdebug/massdebug/internal/engine/snapshot"
)

// learnTypes shows some moments to those of the request's expressions that read an interface. The type of such an
// expression follows from all that the interface has held, and a column needs it before the first row. Such an export
// therefore reads the ticks three times: to plan, to prepare a run, and to write it.
//
// It reports no error, since whatever reads the same moments afterwards meets it again.
func (r *Request) learnTypes(ctx context.Context, c *past.Cursor, moments iter.Seq[past.Moment]) {
	var expressions []string
	isFirst := true
	for m := range moments {
		err := c.Read(m, func(s *snapshot.Snapshot) error {
			if isFirst {
				expressions = r.expressions(s)
			}
			expressions = slices.DeleteFunc(expressions, func(text string) bool {
				program, err := c.ColumnProgram(text)
				return err != nil || !program.ReadsInterfaces()
			})
			return ctx.Err()
		})
		if err != nil || len(expressions) == 0 {
			return
		}
		isFirst = false
	}
}

// expressions returns the parts of Fields and Each that are compiled.
func (r *Request) expressions(s *snapshot.Snapshot) []string {
	expressions := slices.DeleteFunc(slices.Clone(r.Fields), func(name string) bool {
		_, isField := search.PlainField(s.Schema, name)
		return isField
	})
	if r.Each != "" {
		expressions = append(expressions, stepsOfNest(s, r.Each)[0])
	}
	return expressions
}
