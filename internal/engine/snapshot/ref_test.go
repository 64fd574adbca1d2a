package snapshot

import (
	"math"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/massdebug/massdebug/drawq"
)

func TestWhatIsPrintedIsParsed(t *testing.T) {
	for _, uid := range []drawq.UID{drawq.IntUID(0), drawq.IntUID(math.MinInt64), drawq.UintUID(math.MaxUint64)} {
		for _, ref := range []EntityRef{
			{UID: uid, HasUID: true},
			{UID: uid, HasUID: true, Run: 12},
			{UID: uid, HasUID: true, Index: 7, Generation: math.MaxUint32, HasHandle: true, Run: 2},
			{Index: 7, HasHandle: true},
		} {
			parsed, err := ParseRef(ref.String())
			require.NoError(t, err)
			require.Equal(t, ref, parsed)
			require.True(t, LooksLikeRef(ref.String()))
		}
	}
}

func TestAReferenceIsTakenAsPeopleTypeIt(t *testing.T) {
	for typed, want := range map[string]string{
		" 42 ":                            "#42",
		"# 42":                            "#42",
		"#1,053":                          "#1053",
		"-3":                              "#-3",
		"7.0":                             "entity 7.0",
		"7.0:42":                          "#42 (entity 7.0)",
		"#42 (entity 7.1) at (1, 2.5, 0)": "#42 (entity 7.1)",
		"7.0 (#42)":                       "#42 (entity 7.0)",
		"7.0 (dead)":                      "entity 7.0",
		"#42   7.0":                       "#42 (entity 7.0)",
		"-   7.0":                         "entity 7.0",
		`#42 "Bob"`:                       "#42",
		"42, in run 3":                    "#42 in run 3",
	} {
		ref, err := ParseRef(typed)
		require.NoError(t, err, typed)
		require.Equal(t, want, ref.String())
	}
	for _, typed := range []string{"", "#", "7.", "7.0.1", "42x", "4294967296.0", "18446744073709551616", "Health"} {
		_, err := ParseRef(typed)
		require.ErrorContains(t, err, "is no entity", typed)
	}
}
