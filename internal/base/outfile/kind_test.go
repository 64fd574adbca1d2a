package outfile

import (
	"archive/tar"
	"bytes"
	"compress/gzip"
	"image"
	"image/png"
	"io"
	"runtime/pprof"
	"runtime/trace"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func produce(t *testing.T, write func(io.Writer) error) string {
	var buffer bytes.Buffer
	require.NoError(t, write(&buffer))
	return buffer.String()
}

func zipped(t *testing.T, content string) string {
	return produce(t, func(w io.Writer) error {
		zipper := gzip.NewWriter(w)
		defer zipper.Close()
		return text(content)(zipper)
	})
}

func TestEachKindAcceptsOnlyItself(t *testing.T) {
	cpuProfile := produce(t, func(w io.Writer) error {
		defer pprof.StopCPUProfile()
		return pprof.StartCPUProfile(w)
	})
	executionTrace := produce(t, func(w io.Writer) error {
		defer trace.Stop()
		return trace.Start(w)
	})
	picture := produce(t, func(w io.Writer) error { return png.Encode(w, image.NewGray(image.Rect(0, 0, 1, 1))) })
	archive := produce(t, func(w io.Writer) error { return tar.NewWriter(w).WriteHeader(&tar.Header{Name: "Hello"}) })
	samples := map[*Kind][]string{
		Recording:   {RecordingMagic, oldRecording},
		PNG:         {picture},
		SVG:         {`<svg xmlns="…">`, "\ufeff<?xml version=\"1.0\"?>\n<!-- edited -->\n<svg\n>"},
		CSV:         {"run,tick,uid\n", "entities,p50_ns\r\n"},
		Parquet:     {"PAR1\x15\x04"},
		Profile:     {cpuProfile, produce(t, pprof.WriteHeapProfile)},
		Trace:       {executionTrace},
		GoldenStats: {"massdebug stats v1\n", "\ufeff\r\n massdebug stats v2\r\n"},
		GoldenFrame: {"massdebug frame v1\n"},
		nil: {
			"speed: 3\n", "Dear Ann, hello\n", `{"a":1,"b":2}`, "<!DOCTYPE html><html><svg>", "go 1.26\n", "\x00\x00",
			zipped(t, archive), zipped(t, strings.Repeat("Hello, world\n", 1000)), zipped(t, oldTable), zipped(t, ""),
		},
	}
	for _, kind := range kinds {
		require.NotEmpty(t, samples[kind], kind.name)
		assert.NoError(t, kind.Verify("out", nil))
		for actual, contents := range samples {
			for _, content := range contents {
				err := kind.Verify("out", []byte(content[:min(len(content), headBytes)]))
				switch actual {
				case kind:
					assert.NoError(t, err, "%.40q", content)
				case nil:
					assert.ErrorContains(t, err, "the file is not "+kind.name, "%.40q", content)
				default:
					assert.ErrorContains(t, err, "the file is "+actual.name+", not "+kind.name)
				}
			}
		}
	}
}

func TestTextNamedCSVIsATable(t *testing.T) {
	assert.NoError(t, CSV.Verify("sheet.CSV", []byte("First name;Age\n")))
	assert.Error(t, CSV.Verify("sheet.txt", []byte("First name;Age\n")))
	assert.Error(t, CSV.Verify("sheet.csv", []byte("PK\x03\x04\x00")))
	assert.ErrorContains(t, CSV.Verify("sheet.csv", []byte(oldRecording)), "is a recording")
}

func TestABlankGoldenFileIsEmpty(t *testing.T) {
	assert.NoError(t, GoldenFrame.Verify("out", []byte("\ufeff\r\n")))
}
