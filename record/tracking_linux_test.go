//go:build amd64 || arm64

package record

import (
	"os"
	"strings"
	"testing"
	"unsafe"

	ark "github.com/mlange-42/ark/ecs"
	"github.com/stretchr/testify/require"
	"golang.org/x/sys/unix"

	"github.com/massdebug/massdebug/debugcore"
)

type Sensor struct{ Pixels []byte }

const sensorBytes = 8 << 20

func mapped(t *testing.T, flags int) []byte {
	memory, err := unix.Mmap(-1, 0, sensorBytes, unix.PROT_READ|unix.PROT_WRITE, unix.MAP_ANON|flags)
	require.NoError(t, err)
	t.Cleanup(func() { _ = unix.Munmap(memory) })
	for i := range memory {
		memory[i] = 1
	}
	return memory
}

// recordSensor runs until the pixels are tracked, if they can be.
func recordSensor(t *testing.T, pixels []byte, options Options) (*debugcore.Debugger, *Recorder) {
	world := ark.NewWorld()
	ark.AddResource(world, &Sensor{pixels})
	d, rec := startOn(t, world, 1, options)
	for range 4 {
		d.Tick()
	}
	return d, rec
}

func needTracking(t *testing.T) {
	_, rec := recordSensor(t, make([]byte, 1<<20), Options{})
	if rec.Status().TrackedBytes == 0 {
		t.Skip("this system does not say which pages were written")
	}
	require.NoError(t, rec.Close())
}

func TestEveryWayToChangeTrackedMemoryIsSeen(t *testing.T) {
	needTracking(t)
	for name, change := range map[string]func(t *testing.T, pixels []byte){
		"a store": func(_ *testing.T, pixels []byte) { pixels[5<<20]++ },
		"a read from a file": func(t *testing.T, pixels []byte) {
			random, err := os.Open("/dev/urandom")
			require.NoError(t, err)
			defer random.Close()
			_, err = random.Read(pixels[70_000:80_000])
			require.NoError(t, err)
		},
		"given back": func(t *testing.T, pixels []byte) {
			pixels[3<<20]++
			require.NoError(t, unix.Madvise(pixels, unix.MADV_DONTNEED))
		},
		"swapped out": func(_ *testing.T, pixels []byte) {
			pixels[4096]++
			_ = unix.Madvise(pixels, unix.MADV_PAGEOUT)
		},
		"huge pages": func(_ *testing.T, pixels []byte) {
			_ = unix.Madvise(pixels, unix.MADV_COLLAPSE)
			pixels[3<<20]++
		},
		"mapped anew": func(t *testing.T, pixels []byte) {
			_, err := unix.MmapPtr(-1, 0, unsafe.Pointer(&pixels[0]), sensorBytes, unix.PROT_READ|unix.PROT_WRITE, unix.MAP_ANON|unix.MAP_PRIVATE|unix.MAP_FIXED)
			require.NoError(t, err)
		},
	} {
		t.Run(name, func(t *testing.T) {
			pixels := mapped(t, unix.MAP_PRIVATE)
			if name == "huge pages" {
				_ = unix.Madvise(pixels, unix.MADV_COLLAPSE)
			}
			d, rec := recordSensor(t, pixels, Options{})
			for round := range 3 {
				require.EqualValues(t, sensorBytes, rec.Status().TrackedBytes)
				pixels[6<<20] = byte(2 + round)
				d.Tick()
				change(t, pixels)
				for range 3 {
					d.Tick()
					requireLastIsExact(t, d, rec)
				}
			}
			require.NoError(t, rec.Stop())
			require.Zero(t, rec.Status().TrackedBytes)
		})
	}
}

func TestMemoryThatOthersCanWriteIsCompared(t *testing.T) {
	needTracking(t)
	_, rec := recordSensor(t, mapped(t, unix.MAP_SHARED), Options{})
	require.Zero(t, rec.Status().TrackedBytes)
}

func TestASecondRecorderOfTheSameMemoryCompares(t *testing.T) {
	needTracking(t)
	pixels := mapped(t, unix.MAP_PRIVATE)
	first, firstRec := recordSensor(t, pixels, Options{})
	second, secondRec := recordSensor(t, pixels, Options{})
	require.Zero(t, secondRec.Status().TrackedBytes)
	pixels[99_999]++
	second.Tick()
	first.Tick()
	requireLastIsExact(t, first, firstRec)
	requireLastIsExact(t, second, secondRec)
}

func TestClosingTheDebuggerEndsTracking(t *testing.T) {
	needTracking(t)
	pixels := mapped(t, unix.MAP_PRIVATE)
	path := t.TempDir() + "/run.mdrec"
	d, first := recordSensor(t, pixels, Options{Path: path})
	d.Close()
	require.Zero(t, first.Status().TrackedBytes)
	_, second := recordSensor(t, pixels, Options{})
	require.EqualValues(t, sensorBytes, second.Status().TrackedBytes)

	first.awaitEndOfFile()
	file, err := Open(path)
	require.NoError(t, err)
	defer file.Close()
	require.EqualValues(t, 4, file.Info().Cost.Ticks)
}

// writeUnseen changes a byte as a device would. It protects the page again before the recorder can ask about it.
func writeUnseen(t *testing.T, pixels []byte) {
	pixels[5<<20]++
	pagemap, err := os.Open("/proc/self/pagemap")
	require.NoError(t, err)
	defer pagemap.Close()
	const pagemapScan, protect = 0xc0606610, 1
	start := uint64(uintptr(unsafe.Pointer(&pixels[0])))
	request := [12]uint64{96, protect, start, start + sensorBytes}
	_, _, errno := unix.Syscall(unix.SYS_IOCTL, pagemap.Fd(), pagemapScan, uintptr(unsafe.Pointer(&request)))
	require.Zero(t, errno)
}

func TestAMissedWriteBesideAReferenceIsToldToo(t *testing.T) {
	needTracking(t)
	type Camera struct {
		Pixels [sensorBytes]byte
		Breed  *Breed
	}
	camera := &Camera{Breed: &Breed{}}
	world := ark.NewWorld()
	ark.AddResource(world, camera)
	d, rec := startOn(t, world, 1, Options{})
	for range 600 {
		camera.Breed.Litter++
		d.Tick()
	}
	require.NoError(t, rec.Status().Err)
	writeUnseen(t, camera.Pixels[:])
	require.ErrorContains(t, rec.Stop(), "may lack changes")
}

func TestAWriteThatTheSystemMissesIsFoundAndTold(t *testing.T) {
	needTracking(t)
	for name, ticks := range map[string]int{"by the rolling audit": 600, "at the end": 0} {
		t.Run(name, func(t *testing.T) {
			var log strings.Builder
			pixels := mapped(t, unix.MAP_PRIVATE)
			d, rec := recordSensor(t, pixels, Options{Log: &log})
			writeUnseen(t, pixels)
			for range ticks {
				d.Tick()
			}
			require.Equal(t, ticks > 0, rec.Status().Err != nil)
			require.ErrorContains(t, rec.Stop(), "may lack changes")
			require.Equal(t, 1, strings.Count(log.String(), "CompareAll"))
			require.Contains(t, rec.Info().String(), "earlier ticks may lack changes")
			first, err := rec.First(t.Context(), "Sensor.Pixels[5242880] == 2")
			require.NoError(t, err)
			require.True(t, first.Found)
			require.Contains(t, first.LeftOut, "may lack changes")
		})
	}
}
