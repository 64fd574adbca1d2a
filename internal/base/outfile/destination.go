package outfile

import (
	"crypto/rand"
	"errors"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"runtime"
	"strconv"
	"strings"
	"syscall"
)

const (
	privateFile   fs.FileMode = 0o600
	privateFolder fs.FileMode = 0o700
	ordinaryFile  fs.FileMode = 0o666 // less the umask

	noDescriptor = -1
	maxLinks     = 255
)

// descriptorPath matches the name of a process's open file, once the links to its folder are followed.
var descriptorPath = regexp.MustCompile(`^(/dev|/proc/\d+(/task/\d+)?)/fd/\d+$`)

// destination is an output whose path has been looked up.
type destination struct {
	Output
	// target is the absolute path, with every link followed.
	target string
	// direct is true for a device, a pipe or a descriptor, which cannot be replaced.
	direct bool
	// descriptor is the descriptor of this process that the path names, or noDescriptor.
	descriptor int
}

func locate(output Output) (*destination, error) {
	dest := &destination{Output: output, descriptor: noDescriptor}
	info, err := os.Stat(output.Path)
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return nil, err
	}
	dest.direct = err == nil && !info.Mode().IsRegular() && !info.IsDir()
	dest.target, err = followLinks(output.Path)
	if err != nil && !dest.direct { // a device on Windows has no folder
		return nil, err
	}
	if descriptorPath.MatchString(dest.target) {
		dest.direct = true
		dest.descriptor = ownDescriptor(dest.target)
	}
	return dest, nil
}

// open opens a direct destination. For any other it makes a temporary file beside the target.
func (d *destination) open() (*os.File, error) {
	if d.descriptor != noDescriptor {
		return duplicate(d.descriptor, d.Path)
	}
	if d.direct {
		return os.OpenFile(d.Path, os.O_WRONLY|os.O_APPEND, 0)
	}
	earlier, err := d.checkEarlier()
	if err != nil {
		return nil, err
	}
	mode := ordinaryFile
	if d.Kind == Recording {
		mode = privateFile
	} else if earlier != nil {
		mode = earlier.Mode().Perm()
	}
	return createExclusive(filepath.Join(filepath.Dir(d.target), "."+rand.Text()+".tmp"), mode)
}

// checkEarlier returns an error if the file at the target is read-only or of another kind. It returns
// nil, nil if there is no file.
func (d *destination) checkEarlier() (fs.FileInfo, error) {
	info, err := os.Lstat(d.target)
	if err == nil && info.IsDir() {
		return nil, syscall.EISDIR
	}
	if err == nil && !info.Mode().IsRegular() {
		return nil, errors.New("a link or a device has appeared at that path")
	}
	file, err := os.OpenFile(d.target, os.O_RDWR, 0) // a rename would ignore a read-only mode
	if errors.Is(err, fs.ErrNotExist) {
		return nil, nil
	}
	if err != nil {
		return nil, err
	}
	defer file.Close()
	info, err = file.Stat()
	if err != nil {
		return nil, err
	}
	head, err := io.ReadAll(io.LimitReader(file, headBytes))
	if err != nil {
		return nil, err
	}
	return info, d.Kind.Verify(d.target, head)
}

func createExclusive(path string, mode fs.FileMode) (*os.File, error) {
	return os.OpenFile(path, os.O_RDWR|os.O_CREATE|os.O_EXCL, mode)
}

// followLinks returns the absolute path that writing to path would change. Unlike
// [filepath.EvalSymlinks], it follows a link to a missing file, and it stops at a descriptor.
func followLinks(path string) (string, error) {
	for range maxLinks {
		folder, name := filepath.Split(path)
		folder, err := realFolder(folder)
		if err != nil {
			return "", err
		}
		path = filepath.Join(folder, name)
		link, err := os.Readlink(path)
		if err != nil || descriptorPath.MatchString(path) {
			return path, nil
		}
		path = link
		if !filepath.IsAbs(link) {
			path = folder + string(filepath.Separator) + link // Join would drop a link that comes before ".."
		}
	}
	return "", errors.New("too many links")
}

// realFolder returns a folder's absolute path, with every link followed.
func realFolder(folder string) (string, error) {
	if filepath.IsAbs(folder) {
		return filepath.EvalSymlinks(folder)
	}
	// On Unix, ".." leads to the parent of the folder that a link points to, but Abs only edits the text.
	absolute, err := os.Getwd()
	absolute += "/" + folder
	if runtime.GOOS == "windows" {
		absolute, err = filepath.Abs(folder)
	}
	if err != nil {
		return "", err
	}
	return filepath.EvalSymlinks(absolute)
}

// ownDescriptor returns the number in a path that matches descriptorPath, or noDescriptor if the path
// belongs to another process.
func ownDescriptor(path string) int {
	process, _ := os.Readlink("/proc/self")
	isOwn := strings.HasPrefix(path, "/dev/") || strings.HasPrefix(path, "/proc/"+process+"/")
	number, err := strconv.Atoi(filepath.Base(path))
	if !isOwn || err != nil {
		return noDescriptor
	}
	return number
}
