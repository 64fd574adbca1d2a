package conformance

import (
	"fmt"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestFirstNamesTheSystemThatLeftAWriteOut(t *testing.T) {
	type (
		Age      int
		Born     int
		Calendar struct{ Tick, Seen int }
	)
	onEachBackend(t, func(t *testing.T, newWorld func() world) {
		for _, c := range []struct {
			skipAt int
			where  string
			want   []string
		}{
			{12, "Age < Calendar.Tick - Born", []string{"Aging usually writes Age, and did not for #1004"}},
			{1, "Age < Calendar.Tick - Born", []string{"Aging usually writes Age, and did not for #1004"}},
			{12, "Calendar.Seen < Calendar.Tick", []string{"Aging usually writes Calendar.Seen, and did not"}},
			{12, "Age > 5 && Born == 0", nil},
		} {
			w := newWorld()
			all := crowd(w, 6)
			for _, e := range all {
				w.set(e, Age(0))
				w.set(e, Born(0))
			}
			calendar := new(Calendar)
			w.addResource(calendar)
			r := perform(t, w, 14, []act{
				{"Advance", func(int) { calendar.Tick++ }},
				{"Aging", func(tick int) {
					for i, e := range all {
						if tick != c.skipAt || i != 2 {
							*get[Age](w, e)++
						}
					}
					if tick != c.skipAt {
						calendar.Seen++
					}
				}},
			}, byIdentity)
			onset, err := r.First(t.Context(), c.where)
			require.NoError(t, err)
			require.True(t, onset.Found)
			require.Len(t, onset.Missed, len(c.want), "%v", onset)
			for _, want := range c.want {
				assert.Contains(t, onset.String(), fmt.Sprintf("tick %d, after Advance", c.skipAt))
				assert.Contains(t, onset.String(), "\n"+want)
				assert.LessOrEqual(t, len(onset.Missed[0].Entities), 1)
			}
		}
	})
}
