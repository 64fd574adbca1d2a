package query

import (
	"net/url"
	"os"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

// Scripts depend on these names, so a change here breaks them.
func TestTheNamesOfTheParameters(t *testing.T) {
	for question, want := range map[*Question][2]string{
		&info:    {"", ""},
		&find:    {"run tick step where limit offset sort descending column", "EXPR -run -tick -after -limit -offset -sort -descending -column"},
		&show:    {"run tick step of field limit", "WHO [FIELD...] -run -tick -after -limit"},
		&first:   {"run from to tick where", "EXPR -run -from -to -tick"},
		&history: {"run from to tick of field", "WHO [FIELD...] -run -from -to -tick"},
		&series:  {"run from to tick value every", "EXPR... -run -from -to -tick -every"},
		&systems: {"run from to tick", "-run -from -to -tick"},
		&diff:    {"run from to tick with with_run limit skip pair_by tolerance exclude", "B -run -from -to -tick -run-b -limit -skip -pair-by -tolerance -exclude"},
	} {
		command := question.NewRequest(Command)
		var words []string
		for _, value := range command.Operands() {
			words = append(words, value.Operand)
		}
		for _, value := range command.Flags() {
			words = append(words, "-"+value.Flag)
		}
		assert.Equal(t, want, [2]string{strings.Join(question.NewRequest(Route).Names(), " "), strings.Join(words, " ")})
	}
}

func TestTheManualHasEveryRoute(t *testing.T) {
	manual, err := os.ReadFile("../../docs/reference/routes.md")
	require.NoError(t, err)
	for _, question := range Questions {
		assert.Contains(t, string(manual), "`GET "+question.Route+"`")
		for _, name := range question.NewRequest(Route).Names() {
			assert.Regexp(t, "`"+name+"[`=]", string(manual))
		}
	}
}

func TestARoutesParametersAreChecked(t *testing.T) {
	for _, c := range []struct {
		question    *Question
		form, cause string
	}{
		{&first, "where=", `"where" is missing; for example, where=nan(Position)`},
		{&find, "limit=10001", `limit is "10001": want a whole number from 0 to 10000`},
		{&find, "limit=1.5", "want a whole number"},
		{&find, "offset=-1", "want 0 or more"},
		{&find, "descending=maybe", "want 0 or 1"},
		{&find, "step=1", "a step needs a tick"},
		{&diff, "with=b&limit=10001", "from 1 to 10000"},
		{&systems, "from=3&to=2", "from 3 is after to 2"},
		{&systems, "run=1&run=2", `run is "2": it is already "1"`},
	} {
		form, err := url.ParseQuery(c.form)
		require.NoError(t, err)
		assert.ErrorContains(t, c.question.NewRequest(Route).SetForm(form), c.cause)
	}

	request := systems.NewRequest(Route)
	require.NoError(t, request.SetForm(url.Values{"run": {"2", "2"}, "tick": {"1,000"}}))
	assert.Equal(t, Range{Run: 2, From: 1000, To: 1000, Chosen: true}, request.Range)
}
