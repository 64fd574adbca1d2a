package record

import (
	"cmp"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"time"

	"github.com/massdebug/massdebug/internal/base/outfile"
	"github.com/massdebug/massdebug/internal/base/printable"
	"github.com/massdebug/massdebug/internal/engine/mdrec"
	"github.com/massdebug/massdebug/internal/engine/ring"
	"github.com/massdebug/massdebug/internal/engine/tape"
)

// maxCrashFiles limits the files in Options.CrashDir, since a host may recover from a panic in every tick. Those of
// the first panics are kept, and that of the latest.
const maxCrashFiles = 16

// saveCrash writes the moments that are in memory, and then the one that recordWorld adds. It returns the file's path,
// or "" if it has failed.
func (r *Recorder) saveCrash(recordWorld func(), start func() (*outfile.Stream, error)) string {
	r.saving.Lock()
	defer r.saving.Unlock()
	r.mu.Lock()
	freed := r.freed
	r.mu.Unlock()
	if freed {
		r.fail(fmt.Errorf("cannot save the panic: %w", tape.ErrClosed))
		return ""
	}
	file, err := r.startOrFallBack(start)
	if err != nil {
		r.fail(err)
		recordWorld()
		return ""
	}
	follower := r.ring.Follow()
	w := mdrec.NewWriter(file, r.kernels)
	err = r.catchUp(w, follower)
	if err != nil {
		follower.Stop() // or the ring would wait for it
	}
	recordWorld()
	if err == nil {
		err = r.catchUp(w, follower)
	}
	follower.Stop()
	err = cmp.Or(err, w.Finish(r.definitionsToSave()), file.Close())
	if err != nil {
		r.fail(fmt.Errorf("the file of the panic ends early: %w", outfile.Describe(file.Path, err)))
		return ""
	}
	r.log("saved the ticks up to the panic; %s", nextStep(file.Path))
	return file.Path
}

// catchUp hands a file all moments and marks that there are so far.
func (r *Recorder) catchUp(w *mdrec.Writer, follower *ring.Follower) error {
	_, end := r.ring.Span()
	if err := writeMoments(w, r.ring, follower, end); err != nil {
		return err
	}
	return w.Flush(r.ring.Definitions())
}

// keepCrashFile counts a new file in the crash folder. Once there are too many, it takes the place of the one before.
func (r *Recorder) keepCrashFile(path string) {
	if path == "" {
		return
	}
	if r.crashFiles < maxCrashFiles {
		r.crashFiles++
	} else if os.Remove(r.lastCrashFile) == nil {
		r.log("that file takes the place of %s, since this run has saved %d panics",
			printable.ShellWord(r.lastCrashFile), maxCrashFiles)
	}
	r.lastCrashFile = path
}

// startOrFallBack starts a crash file. If that fails, it starts one among the temporary files instead.
func (r *Recorder) startOrFallBack(start func() (*outfile.Stream, error)) (*outfile.Stream, error) {
	file, err := start()
	if err == nil {
		return file, nil
	}
	r.log("%v; trying the temporary folder", err)
	file, fallbackErr := outfile.StartNew(os.TempDir(), crashFileName())
	if fallbackErr != nil {
		return nil, errors.Join(err, fallbackErr)
	}
	return file, nil
}

func (r *Recorder) startCrashFile() (*outfile.Stream, error) {
	return outfile.StartNew(cmp.Or(r.options.CrashDir, os.TempDir()), crashFileName())
}

// crashFileName returns a name such as "game-20260131-120000.mdrec".
func crashFileName() string {
	program := "crash"
	if len(os.Args) > 0 && os.Args[0] != "" {
		program = strings.TrimSuffix(filepath.Base(os.Args[0]), ".exe")
	}
	return program + time.Now().Format("-20060102-150405") + ".mdrec"
}
