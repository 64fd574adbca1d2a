package main

import (
	"image/png"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestRun(t *testing.T) {
	var table strings.Builder
	path := filepath.Join(t.TempDir(), "flock.png")
	require.NoError(t, run(&table, "", path))
	assert.Regexp(t, `(?s)Birds +5,?000 .*Hawks +3 .*Fleeing +[1-9]`, table.String())

	file, err := os.Open(path)
	require.NoError(t, err)
	defer file.Close()
	_, err = png.Decode(file)
	assert.NoError(t, err)
}
