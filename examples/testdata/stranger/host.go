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

	// visited is closed when the browser has finished. It is nil if no browser was started.
	visited chan struct{}
	steps   int
)

// unvisitedSteps is the length of a run that no browser visits.
const unvisitedSteps = 20

func restart() {
	world = ecs.NewWorld()
	running = true
	visited = nil
	steps = 0
	populate(&world)
	free, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		log.Fatal(err)
	}
	addr = free.Addr().String()
	free.Close()
}

// step advances the world. It ends the run once the browser has finished, or after a few steps if there is none.
func step() {
	move(&world)
	steps++
	if visited == nil {
		running = steps < unvisitedSteps
		return
	}
	select {
	case <-visited:
		running = false
	case <-time.After(time.Millisecond):
	}
}

// visit starts a browser, which exits the program unless the panel at addr shows the world.
func visit() {
	visited = make(chan struct{})
	go browse()
}

func browse() {
	defer close(visited)
	wantByPath := map[string]string{
		"/":              "<title>",
		"/api/stats":     `"Health"`,
		"/api/frame.svg": "200 of 1,000 drawn",
	}
	for path, want := range wantByPath {
		if page := fetch("http://" + addr + path); !strings.Contains(page, want) {
			log.Fatalf("%s lacks %q:\n%.2000s", path, want, page)
		}
	}
}

// fetch returns the page at url. It retries until the server has started.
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
