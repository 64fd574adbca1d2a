package panel

import (
	"io"
	"math/rand/v2"
	"net/http"
	"testing"

	"github.com/mlange-42/arche/ecs"
	"github.com/stretchr/testify/require"

	"github.com/massdebug/massdebug/debugcore"
	"github.com/massdebug/massdebug/record"
)

func TestADownloadNeverMakesTickWait(t *testing.T) {
	type noise struct{ Bytes [128 << 10]byte }
	world := ecs.NewWorld()
	changing := new(noise)
	ecs.AddResource(&world, changing)
	d, err := debugcore.Attach(&world)
	require.NoError(t, err)
	defer d.Close()
	rec, err := record.Start(d, record.Options{Memory: 16 << 20, Log: io.Discard})
	require.NoError(t, err)
	defer rec.Close()
	server := serve(t, d)
	random := rand.NewChaCha8([32]byte{})
	tick := func() {
		_, _ = random.Read(changing.Bytes[:])
		d.Tick()
	}
	for oldest := int64(0); oldest <= 1; oldest, _ = rec.Ticks() {
		tick()
	}

	for downloads := 0; downloads < 3; {
		answered := make(chan answer, 1)
		go func() { answered <- call(server.URL(), "GET /api/recording.mdrec", "") }()
		for len(answered) == 0 {
			tick()
		}
		got := <-answered
		if got.status == http.StatusOK {
			downloads++
		} else { // this host goes through all of its memory in milliseconds
			require.Contains(t, got.body, "forgets its ticks faster")
		}
	}
	require.Zero(t, rec.Status().Waited)
}
