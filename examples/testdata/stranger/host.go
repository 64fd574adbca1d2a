package main

import (
	"io"
	"log"
	"net"
	"net/http"
	"strings"
	"time"

	"github.com/mlange-42/arche/ecs"
)

// What a snippet may use.
var (
	world   ecs.World
	running bool
	// addr stands in for the fixed address that a snippet shows, which may be taken.
	addr string

	visited chan struct{}
)

func restart() {
	world, running, visited = ecs.NewWorld(), true, make(chan struct{})
	populate(&world)
	free, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		log.Fatal(err)
	}
	addr = free.Addr().String()
	free.Close()
}

// step ends the run once visit has seen everything.
func step() {
	move(&world)
	select {
	case <-visited:
		running = false
	case <-time.After(time.Millisecond):
	}
}

// visit plays the browser, and exits unless the panel at addr shows the world.
func visit() {
	defer close(visited)
	for path, want := range map[string]string{"/": "<title>", "/api/stats": `"Health"`, "/api/frame.svg": "200 of 1,000 drawn"} {
		if page := fetch("http://" + addr + path); !strings.Contains(page, want) {
			log.Fatalf("%s lacks %q:\n%.2000s", path, want, page)
		}
	}
}

// fetch waits for the server to start.
func fetch(url string) string {
	client := http.Client{Timeout: 30 * time.Second}
	for start := time.Now(); ; time.Sleep(10 * time.Millisecond) {
		response, err := client.Get(url)
		if err == nil {
			defer response.Body.Close()
			page, _ := io.ReadAll(response.Body)
			return string(page)
		}
		if time.Since(start) > client.Timeout {
			log.Fatal(err)
		}
	}
}
