package panel

import (
	"bufio"
	"encoding/json"
	"fmt"
	"io"
	"net"
	"net/url"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/massdebug/massdebug/debugcore"
	"github.com/massdebug/massdebug/internal/base/testtool"
	"github.com/massdebug/massdebug/record"
)

const shardUnits = "MASSDEBUG_TEST_SHARD_UNITS"

// startShard runs the test again as a process of its own, and returns the address of its panel.
func startShard(t *testing.T, units int) string {
	shard := exec.Command(os.Args[0], "-test.run=^"+t.Name()+"$")
	shard.Env, shard.Stderr = append(os.Environ(), fmt.Sprint(shardUnits, "=", units)), os.Stderr
	stdin, err := shard.StdinPipe()
	require.NoError(t, err)
	stdout, err := shard.StdoutPipe()
	require.NoError(t, err)
	require.NoError(t, shard.Start())
	t.Cleanup(func() { stdin.Close(); require.NoError(t, shard.Wait()) })
	line, err := bufio.NewReader(stdout).ReadString('\n')
	require.NoError(t, err)
	address, err := url.Parse(strings.TrimSpace(line))
	require.NoError(t, err)
	return address.Host
}

// runShard serves a world with every kind of metric until its input ends.
func runShard(t *testing.T, units int) {
	h := newHost(t, units)
	h.between(func() {
		recorder, err := record.Start(h.d, record.Options{Log: io.Discard})
		require.NoError(t, err)
		t.Cleanup(func() { recorder.Close() })
		require.NoError(t, h.d.AddTripwire(debugcore.Tripwire{Name: "\"strong\"\\\n\xff", Where: "health.Current >= 100"}))
		h.d.BeginSystem("Move")
		h.tick()
	})
	fmt.Println(serve(t, h.d, WithToken("key")).URL())
	_, _ = io.Copy(io.Discard, os.Stdin)
}

const prometheusConfig = `
scrape_configs:
  - job_name: shards
    scrape_interval: 1s
    authorization: {credentials: key}
    static_configs: [{targets: [%q, %q]}]
`

func TestPrometheusSumsOverTwoProcesses(t *testing.T) {
	if units, err := strconv.Atoi(os.Getenv(shardUnits)); err == nil {
		runShard(t, units)
		return
	}
	program, dir := testtool.Find(t, "prometheus"), t.TempDir()
	config := fmt.Appendf(nil, prometheusConfig, startShard(t, 70), startShard(t, 130))
	require.NoError(t, os.WriteFile(filepath.Join(dir, "prometheus.yml"), config, 0o600))
	free, err := net.Listen("tcp", "127.0.0.1:0")
	require.NoError(t, err)
	free.Close()
	prometheus := exec.CommandContext(t.Context(), program, "--config.file=prometheus.yml", "--storage.tsdb.path=data",
		"--web.listen-address="+free.Addr().String(), "--log.level=warn")
	prometheus.Dir, prometheus.Stderr = dir, t.Output()
	require.NoError(t, prometheus.Start())
	t.Cleanup(func() { _ = prometheus.Wait() }) // which reports that it was killed

	query := func(expression string) any {
		var answer struct {
			Data struct{ Result []struct{ Value [2]any } }
		}
		got := call("http://"+free.Addr().String(), "GET /api/v1/query?query="+url.QueryEscape(expression), "")
		if json.Unmarshal([]byte(got.body), &answer) != nil || len(answer.Data.Result) != 1 {
			return got.body
		}
		return answer.Data.Result[0].Value[1]
	}
	eventually(t, func() bool { return query(`sum(massdebug_up)`) == "2" })
	for expression, want := range map[string]string{
		`sum by (world) (massdebug_entities{row="Unit"})`:      "200",
		`sum(massdebug_tripwire_tripped)`:                      "1",
		`sum(massdebug_trip_matches)`:                          "30",
		`sum(massdebug_system_seconds_count{system="Move"})`:   "2",
		`count(massdebug_recorder_ticks_total > 0)`:            "2",
		`count(massdebug_cost_seconds_total{part="recorder"})`: "2",
	} {
		require.Equal(t, want, query(expression), expression)
	}
}
