package panel_test

import (
	"context"
	"encoding/json"
	"fmt"
	"log"
	"net/http"
	"os"
	"os/signal"

	"github.com/mlange-42/arche/ecs"
	"github.com/mlange-42/arche/generic"

	"github.com/massdebug/massdebug/debugcore"
	"github.com/massdebug/massdebug/panel"
)

type Position struct{ X, Y float64 }

func Example() {
	world := ecs.NewWorld()
	positions := generic.NewMap1[Position](&world)
	for i := range 1000 {
		positions.NewWith(&Position{X: float64(i)})
	}

	d, err := debugcore.Attach(&world)
	if err != nil {
		log.Fatal(err)
	}
	defer d.Close()
	srv, err := panel.Serve(d, "127.0.0.1:0") // open srv.URL() in a browser
	if err != nil {
		log.Print(err)
		return
	}
	defer srv.Close()

	matched := make(chan int, 1)
	go func() { matched <- countMatches(srv.URL() + "/api/find?where=Position.X>=990") }()
	for len(matched) == 0 {
		// Step the simulation here.
		d.Tick()
	}
	fmt.Println(<-matched, "entities match")
	// Output: 10 entities match
}

func countMatches(url string) int {
	var answer struct{ Matched int }
	response, err := http.Get(url)
	if err == nil {
		defer response.Body.Close()
		err = json.NewDecoder(response.Body).Decode(&answer)
	}
	if err != nil {
		log.Print(err)
	}
	return answer.Matched
}

func ExampleNewHandler() {
	// Attach each world with debugcore.WithRegistry(&worlds), and it appears in the picker.
	var worlds debugcore.Registry
	handler, err := panel.NewHandler(nil, panel.WithRegistry(&worlds))
	if err != nil {
		log.Fatal(err)
	}
	defer handler.Close()

	mux := http.NewServeMux()
	mux.Handle("/debug/world/", handler)
}

func ExampleServer_Linger() {
	world := ecs.NewWorld()
	d, err := debugcore.Attach(&world)
	if err != nil {
		log.Fatal(err)
	}
	defer d.Close()
	server, err := panel.Serve(d, "127.0.0.1:8080")
	if err != nil {
		log.Print(err)
		return
	}
	defer server.Close()

	for range 100 {
		d.Tick()
	}
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt)
	defer stop()
	server.Linger(ctx) // until Ctrl-C
}
