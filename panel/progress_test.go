package panel

import (
	"bufio"
	"context"
	"encoding/json"
	"net/http"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/massdebug/massdebug/record"
)

// askWithProgress returns a function that reads the next line of the reply.
func askWithProgress(ctx context.Context, t *testing.T, server *Server, route string) func() map[string]any {
	r, err := http.NewRequestWithContext(ctx, http.MethodGet, server.URL()+"/api/"+route, nil)
	require.NoError(t, err)
	r.Header.Set("Massdebug-Progress", "1")
	response, err := client.Do(r) //nolint:bodyclose // The cleanup closes it.
	require.NoError(t, err)
	t.Cleanup(func() { response.Body.Close() })
	lines := bufio.NewScanner(response.Body)
	return func() (line map[string]any) {
		require.True(t, lines.Scan())
		require.NoError(t, json.Unmarshal(lines.Bytes(), &line))
		return line
	}
}

func afterProgress(next func() map[string]any) map[string]any {
	for {
		if line := next(); line["progress"] == nil {
			return line
		}
	}
}

func TestAPageWaitsForSuspectsWithNoTimeLimitAndHoldsUpNothingElse(t *testing.T) {
	t.Parallel()
	o := newOrchard(t, record.Options{EachSystem: true})
	o.run(1, 2, 3)
	server := serve(t, o.d, withTimeouts(func(t *timeouts) { t.past = time.Nanosecond }))
	busy := server.handler.suspectsGate.active
	busy <- struct{}{}

	ctx, leave := context.WithCancel(t.Context())
	assert.Contains(t, askWithProgress(ctx, t, server, "suspects")(), "progress")
	leave()
	eventually(t, func() bool { return len(server.handler.suspectsGate.admitted) == 0 })

	suspects := askWithProgress(t.Context(), t, server, "suspects")
	assert.Contains(t, afterProgress(askWithProgress(t.Context(), t, server, "first?where=weather.Wind>1")), "answer")
	failure := afterProgress(askWithProgress(t.Context(), t, server, "first?where=weather.Q"))
	assert.Equal(t, []any{400.0, 9.0}, []any{failure["status"], failure["column"]})
	busy.unlock()
	assert.Contains(t, afterProgress(suspects)["answer"], "suspects")
}

func TestTheSuspectsOfAFileAreFoundOnce(t *testing.T) {
	t.Parallel()
	o := newOrchard(t, record.Options{EachSystem: true})
	o.run(1, 2, 3)
	server := serveFile(t, o.save(t), 3)
	first := afterProgress(askWithProgress(t.Context(), t, server, "suspects"))["answer"]
	eventually(t, func() bool { return memoOf(server.handler.primary).suspects.Load() != nil })
	server.handler.suspectsGate.active <- struct{}{}
	assert.Equal(t, first, askWithProgress(t.Context(), t, server, "suspects")())
	assert.Contains(t, askWithProgress(t.Context(), t, server, "suspects?to=2")(), "progress")
}
