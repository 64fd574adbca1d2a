// Bystander keeps the behaviour of Go 1.21, uses most of massdebug, and prints the state that a process shares. With
// the argument "idle", it prints that state without having started anything.
//
//go:debug default=go1.21
package main

import (
	"context"
	"flag"
	"fmt"
	"io"
	"log"
	"math/rand"
	"net/http"
	"net/http/httptest"
	"os"
	"os/signal"
	"path/filepath"
	"runtime"
	"runtime/debug"
	"syscall"

	"github.com/coder/websocket"
	"github.com/mlange-42/arche/ecs"
	"github.com/mlange-42/arche/generic"

	"github.com/massdebug/massdebug"
	_ "github.com/massdebug/massdebug/appdebug"
	_ "github.com/massdebug/massdebug/battle"
	_ "github.com/massdebug/massdebug/modeldebug"
	"github.com/massdebug/massdebug/panel"
	_ "github.com/massdebug/massdebug/pprof"
)

type Position struct{ X, Y float32 }

func main() {
	rand.Seed(1)
	if os.Args[1] != "idle" {
		debugWorld(os.Args[1])
	}
	fmt.Println("random:", rand.Int63())
	flag.VisitAll(func(f *flag.Flag) { fmt.Println("flag:", f.Name) })
	for _, path := range []string{"/", "/debug/pprof/", "/debug/vars", "/metrics"} {
		if _, pattern := http.DefaultServeMux.Handler(httptest.NewRequest("GET", path, nil)); pattern != "" {
			fmt.Println("route:", pattern)
		}
	}
	fmt.Println("collector:", debug.SetGCPercent(100), debug.SetMemoryLimit(-1))
	fmt.Println("log:", log.Flags(), log.Writer() == io.Writer(os.Stderr))
	fmt.Println("process:", runtime.GOMAXPROCS(0), runtime.MemProfileRate, signal.Ignored(syscall.SIGPIPE), len(os.Environ()))
}

func debugWorld(dir string) {
	world := ecs.NewWorld()
	positions := generic.NewMap1[Position](&world)
	positions.NewBatch(100)
	config := massdebug.Config{Addr: "127.0.0.1:0", Path: filepath.Join(dir, "run.mdrec"), Log: io.Discard}
	s, err := massdebug.Start(&world, config)
	check(err)
	defer s.Close()
	handler, err := panel.NewHandler(s.Debugger())
	check(err)
	defer handler.Close()
	mux := http.NewServeMux()
	mux.Handle("/debug/", handler)
	own := httptest.NewServer(mux)
	defer own.Close()

	s.Tick()
	visited := make(chan struct{})
	go func() {
		defer close(visited)
		visit(s.URL())
		visit(own.URL + "/debug")
	}()
	for {
		select {
		case <-visited:
			return
		default:
			s.Debugger().ServeViewers()
			runtime.Gosched()
		}
	}
}

func visit(address string) {
	for _, path := range []string{"/", "/metrics", "/api/stats", "/api/entity/1", "/api/frame.png", "/api/recording.mdrec"} {
		response, err := http.Get(address + path)
		check(err)
		body, _ := io.ReadAll(response.Body)
		response.Body.Close()
		if response.StatusCode != http.StatusOK {
			log.Fatalf("%s%s: %s", address, path, body)
		}
	}
	conn, _, err := websocket.Dial(context.Background(), address+"/api/live", nil)
	check(err)
	check(conn.CloseNow())
}

func check(err error) {
	if err != nil {
		log.Fatal(err)
	}
}
