package outfile

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"runtime"
)

// canRenameOpenFile is a variable so that tests can take the steps that Windows needs.
var canRenameOpenFile = runtime.GOOS != "windows"

// Stream is a recording that is at its path from the start, so that what has been written survives the
// process. Writes are not buffered. Pass their errors to [Describe].
//
// The caller writes the whole recording, including its magic. A regular file already holds the magic,
// which those first bytes overwrite, so that no other writer takes it for an empty file and deletes it.
type Stream struct {
	*os.File
	// Path is where the stream was started. Use it instead of Name, which may be a temporary name.
	Path string
	// target is the file's absolute path. It is empty for a device, a pipe or a descriptor.
	target string
}

// Start begins a recording at a path. If it has moved an earlier recording, kept is that file's new path,
// even when there is an error. A recorder that is still writing the earlier file goes on writing it under
// the new name, except on Windows, where Start fails.
func Start(path string, replace bool) (stream *Stream, kept string, err error) {
	f, err := Create(Output{Path: path, Kind: Recording, Replace: replace})
	if err != nil {
		return nil, "", err
	}
	if f.dest.direct {
		return &Stream{File: f.file, Path: path}, "", nil
	}
	file := f.file
	err = writeMagic(file)
	if err == nil {
		file, kept, err = f.installOpen()
	}
	if err != nil {
		f.Discard()
		return nil, kept, Describe(path, err)
	}
	return &Stream{File: file, Path: path, target: f.dest.target}, kept, nil
}

// installOpen puts the file in place, and returns it open for more writes.
func (f *File) installOpen() (file *os.File, kept string, err error) {
	if canRenameOpenFile {
		kept, err = f.dest.install(f.file.Name())
		return f.file, kept, err
	}
	created, err := f.file.Stat()
	if err != nil {
		return nil, "", err
	}
	f.file.Close()
	kept, err = f.dest.install(f.file.Name())
	if err != nil {
		return nil, kept, err
	}
	file, err = os.OpenFile(f.dest.target, os.O_RDWR, 0)
	if err != nil {
		return nil, kept, err
	}
	opened, err := file.Stat()
	if err != nil || !os.SameFile(created, opened) {
		file.Close()
		return nil, kept, errors.New("another recorder has just taken that path")
	}
	return file, kept, nil
}

// StartNew begins a recording in a folder, and never replaces or moves a file. If the name "crash.mdrec"
// is taken, it uses "crash-2.mdrec", and so on; the stream's Path tells which. A missing folder is made,
// for its owner alone. An empty folder name means the working folder.
func StartNew(folder, name string) (*Stream, error) {
	path := filepath.Join(folder, name)
	if err := makeFolder(filepath.Dir(path)); err != nil {
		return nil, Describe(path, err)
	}
	file, err := createExclusive(path, privateFile)
	if err != nil && (errors.Is(err, fs.ErrExist) || exists(path)) {
		file, _, err = createNumbered(path, "", 2)
	}
	if err != nil {
		return nil, Describe(path, err)
	}
	path = file.Name()
	target, err := followLinks(path)
	if err == nil {
		err = writeMagic(file)
	}
	if err != nil {
		file.Close()
		os.Remove(path)
		return nil, Describe(path, err)
	}
	return &Stream{File: file, Path: path, target: target}, nil
}

// Close syncs the file and its folder, and closes the file.
func (s *Stream) Close() error {
	err := syncAndClose(s.File)
	if s.target != "" {
		syncParent(s.target)
	}
	return err
}

// writeMagic marks an empty file as a recording, and leaves its position at the start. The magic is
// synced, or after a power cut the file might hold only zeros and be refused as another kind.
func writeMagic(file *os.File) error {
	if _, err := file.WriteAt([]byte(RecordingMagic), 0); err != nil {
		return err
	}
	return syncFile(file)
}

// makeFolder makes a folder and its missing parents, and syncs their names.
func makeFolder(folder string) error {
	var missing []string
	for path := folder; !exists(path) && path != filepath.Dir(path); path = filepath.Dir(path) {
		missing = append(missing, path)
	}
	if err := os.MkdirAll(folder, privateFolder); err != nil {
		return err
	}
	for _, path := range missing {
		syncParent(path)
	}
	return nil
}
