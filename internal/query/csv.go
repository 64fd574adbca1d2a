package query

import (
	"bytes"
	"encoding/csv"
	"fmt"
)

// maxCSVBytes limits a [CSVFile], which is held in the memory of the simulation's process.
const maxCSVBytes = 256 << 20

// CSVFile is the answer on the [CSVRoute].
type CSVFile struct {
	// Parts is the text. It is in pieces so that it is not copied as it grows, while the simulation waits.
	Parts [][]byte
	// Matched counts every match, whether or not it has a row.
	Matched int
	LeftOut string

	size int
}

// Write implements io.Writer.
func (f *CSVFile) Write(text []byte) (int, error) {
	f.size += len(text)
	if f.size > maxCSVBytes {
		return 0, fmt.Errorf("the CSV is over the limit of %d MiB; narrow the search, "+
			"or save the recording and use massdebug export", maxCSVBytes>>20)
	}
	f.Parts = append(f.Parts, bytes.Clone(text))
	return len(text), nil
}

// dropRows leaves only the header, whose names may have line breaks.
func (f *CSVFile) dropRows() {
	text := bytes.Join(f.Parts, nil)
	records := csv.NewReader(bytes.NewReader(text))
	_, _ = records.Read() // it fails only if there is no header
	f.Parts = [][]byte{text[:records.InputOffset()]}
	f.size = len(f.Parts[0])
}
