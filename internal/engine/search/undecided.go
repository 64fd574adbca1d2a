package search

import (
	"fmt"
	"go/ast"
	"sync/atomic"

	"github.com/massdebug/massdebug/internal/engine/kernel"
	"github.com/massdebug/massdebug/internal/engine/omit"
)

// Until an interface has held a Path, sum(Task.Path) is undecided. If Path is a number, the sum is over the entities,
// and is 0. If it is a list, the sum is over each entity's list, and no entity has one. It is compiled as the 0, which
// is then right as a previous value. But an answer stands only if it is the same both ways, and is otherwise unknown.

// isUndecided reports whether a total may yet turn out to be a sum over a list.
func (c *compiler) isUndecided(call *ast.CallExpr, t *total) bool {
	if !t.isUnseen || t.function != sumOf {
		return false
	}
	_, err := c.guessField(call.Args[0])
	return isUnseen(err)
}

func undecidedOmission(sum string) omit.Omission {
	return omit.Omission{Kind: omit.UnknownValue, Text: fmt.Sprintf(
		"%s is unknown until an interface has held the value, which may be a number or a list; "+
			"write sum(x, it) for a list, or sum(x * 1) for a number", sum)}
}

// undecidedCondition is a condition that reads an undecided sum. It is false if the sum is over a list, so its result
// is certain only for the rows that fail with a sum of 0.
type undecidedCondition struct {
	test condition
	// keepsUnknown is true under a negation. The rows whose result is unknown then pass, so that they do not match.
	keepsUnknown bool
	omission     omit.Omission
	// wasUnknown is set if any row's result has been unknown since Prepare.
	wasUnknown atomic.Bool
}

func (c *compiler) undecidedCondition(test condition) condition {
	u := &undecidedCondition{test: test, keepsUnknown: c.negated, omission: undecidedOmission(c.undecidedSum)}
	c.undecided = append(c.undecided, u)
	return u
}

func (u *undecidedCondition) narrow(e *evaluator, rows *kernel.Bits) {
	u.test.narrow(e, rows)
	if rows.Empty() {
		return
	}
	u.wasUnknown.Store(true)
	if !u.keepsUnknown {
		rows.Fill(0)
	}
}
