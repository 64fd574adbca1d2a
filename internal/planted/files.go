package planted

import (
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"

	"github.com/massdebug/massdebug"
)

// healthyFile returns the path of a healthy run's recording, which it makes if it is missing.
func healthyFile(dir string, w world, seed uint64) (string, error) {
	path := filepath.Join(dir, fmt.Sprintf("%s-seed%d.mdrec", w.name, seed))
	return path, recordOnce(path, w, seed, "")
}

// buggyFile is healthyFile for the bug with an index, and also returns its truth, which it keeps beside the recording.
// The file's name does not say what the bug is.
func buggyFile(dir string, w world, index int) (string, Truth, error) {
	b := w.bugs[index]
	stem := filepath.Join(dir, fmt.Sprintf("%s-%d-seed%d", w.name, index, b.seed))
	path := stem + ".mdrec"
	if err := recordOnce(path, w, b.seed, b.name); err != nil {
		return "", Truth{}, err
	}
	truth, err := measureOnce(stem+".json", w, b)
	return path, truth, err
}

func measureOnce(path string, w world, b bug) (Truth, error) {
	var truth Truth
	data, err := os.ReadFile(path)
	if err == nil && json.Unmarshal(data, &truth) == nil {
		return truth, nil
	}
	truth, err = measure(w, b)
	if err != nil {
		return Truth{}, err
	}
	data, err = json.Marshal(truth)
	if err != nil {
		return Truth{}, err
	}
	return truth, os.WriteFile(path, data, 0o644)
}

// recordOnce records a run unless its file exists. The file gets its name only once it is whole.
func recordOnce(path string, w world, seed uint64, bug string) error {
	if _, err := os.Stat(path); err == nil {
		return nil
	}
	sim := w.build(seed, bug)
	partial := path + ".part"
	session, err := massdebug.Start(sim.ecs, massdebug.Config{Path: partial, Replace: true, Log: io.Discard})
	if err != nil {
		return err
	}
	crash := panicOf(func() { play(sim, session) })
	err = session.Close() // play has closed it; this gets the error
	if crash != nil && bug == "" {
		err = errors.Join(err, fmt.Errorf("the healthy %s panics with seed %d: %v", w.name, seed, crash))
	}
	if err != nil {
		return err
	}
	return os.Rename(partial, path)
}

// play runs a simulation to its end, and closes the session as a program would, so that a panic is recorded.
func play(sim simulation, session *massdebug.Session) {
	defer session.Close()
	for range ticks {
		for _, s := range sim.systems {
			session.BeginSystem(s.name)
			s.run()
		}
		session.Tick()
	}
}
