package panel_test

import (
	"context"
	"encoding/json"
	"fmt"
	"io"
	"log"
	"net/http"
	"net/http/httptest"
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

	answers := make(chan string, 1)
	go func() { answers <- get(srv.URL() + "/api/find?where=Position.X>=990") }()
	for len(answers) == 0 {
		// Step the simulation here.
		d.Tick()
	}
	var found struct{ Matched int }
	if err := json.Unmarshal([]byte(<-answers), &found); err != nil {
		log.Print(err)
	}
	fmt.Println(found.Matched, "entities match")
	// Output: 10 entities match
}

func ExampleNewHandler() {
	var worlds debugcore.Registry
	handler, err := panel.NewHandler(nil, panel.WithRegistry(&worlds))
	if err != nil {
		log.Print(err)
		return
	}
	defer handler.Close()
	mux := http.NewServeMux()
	mux.Handle("/debug/world/", handler)
	server := httptest.NewServer(mux) // stands for your own server
	defer server.Close()

	// A world that is attached with the registry appears in the panel.
	world := ecs.NewWorld()
	d, err := debugcore.Attach(&world, debugcore.WithName("meadow"), debugcore.WithRegistry(&worlds))
	if err != nil {
		log.Print(err)
		return
	}
	defer d.Close()
	fmt.Print(get(server.URL + "/debug/world/api/worlds"))
	// Output: {"worlds":["meadow"]}
}

func ExampleServer_Linger() {
	world := ecs.NewWorld()
	d, err := debugcore.Attach(&world)
	if err != nil {
		log.Fatal(err)
	}
	defer d.Close()
	srv, err := panel.Serve(d, "127.0.0.1:0")
	if err != nil {
		log.Print(err)
		return
	}
	defer srv.Close()
	for range 100 {
		d.Tick()
	}

	// Linger until Ctrl-C or, in this example, until one request has been answered.
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt)
	go func() {
		defer stop()
		fmt.Print(get(srv.URL() + "/api/resources"))
	}()
	srv.Linger(ctx)
	// Output: {"resources":[],"tick":"100"}
}

// get returns the body of a reply, or the text of an error.
func get(url string) string {
	response, err := http.Get(url)
	if err != nil {
		return err.Error()
	}
	defer response.Body.Close()
	body, _ := io.ReadAll(response.Body)
	return string(body)
}
