package main

import (
	"log"
	"net/http"
	"time"

	"github.com/mlange-42/arche/ecs"

	"github.com/massdebug/massdebug"
)

func init() {
	debug = func(world *ecs.World) (tick, end func()) {
		s, err := massdebug.Start(world, massdebug.Config{Addr: "127.0.0.1:0"})
		if err != nil {
			log.Fatal(err)
		}
		return s.Tick, func() {
			visit(s)
			s.Close()
		}
	}
}

func visit(s *massdebug.Session) {
	answered := make(chan bool, 1)
	go func() {
		response, err := http.Get(s.URL() + "/api/entity/1")
		answered <- err == nil && response.StatusCode == http.StatusOK
	}()
	for len(answered) == 0 {
		s.Tick()
		time.Sleep(time.Millisecond)
	}
	if <-answered {
		log.Print("the panel has answered")
	}
}
