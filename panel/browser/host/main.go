// Command host is the simulation that the browser tests look at. It prints the panel's address,
// and then takes orders from its standard input, one a line, answering each with "ok".
package main

import (
	"bufio"
	"context"
	"flag"
	"fmt"
	"log"
	"net/url"
	"os"
	"time"

	"github.com/massdebug/massdebug/debugcore"
	"github.com/massdebug/massdebug/panel"
)

func main() {
	log.SetFlags(0)
	recorded := flag.Bool("recorder", false, "serve a world that has a recorder")
	saved := flag.Bool("file", false, "serve a file that was saved from that world")
	brief := flag.Bool("linger", false, "end the run of that world, and linger")
	optional := flag.String("world", "", "serve one of the optional worlds")
	flag.Parse()
	var registry debugcore.Registry
	worlds := []*scene{newYard("yard", &registry), newYard("yard twin", &registry), newPond(&registry), newLedger(&registry)}
	yard, twin := worlds[0], worlds[1]
	first := yard.debugger
	chosen := yard
	if *optional != "" {
		chosen = optionalScenes[*optional](&registry)
		worlds, first = append(worlds, chosen), chosen.debugger
	}
	if *recorded || *saved || *brief {
		regatta, recorder := newRegatta("regatta", 0, &registry)
		rival, _ := newRegatta("rival", 30, &registry)
		if worlds, first = append(worlds, regatta, rival), regatta.debugger; *saved {
			first = lastSavedTick(recorder)
		}
	}
	serve := func(addr string) *panel.Server {
		return must(panel.Serve(first, addr, panel.WithRegistry(&registry), panel.WithToken("for the tests")))
	}
	server := serve("")
	fmt.Println(server.URL())

	if *brief {
		server.Linger(context.Background())
	}

	ticking := true
	orders := map[string]func(){
		"hang":     func() { ticking = false },
		"tick":     func() { ticking = true },
		"poison":   yard.poison,
		"walk":     yard.walk,
		"recycle":  yard.recycle,
		"respawn":  chosen.respawn,
		"outlines": yard.printOutlines,
		"disarm": func() {
			for _, wire := range yard.debugger.Tripwires() {
				yard.debugger.RemoveTripwire(wire.Name)
			}
		},
		"diverge": func() { twin.poison(); fmt.Println(twin.ticks + 1) },
		"detach": func() {
			for _, world := range worlds {
				world.debugger.Close()
			}
		},
		"stop":  func() { server.Close() },
		"start": func() { server = serve(must(url.Parse(server.URL())).Host) },
	}

	lines := make(chan string)
	go func() {
		defer close(lines)
		for input := bufio.NewScanner(os.Stdin); input.Scan(); {
			lines <- input.Text()
		}
	}()
	for clock := time.Tick(20 * time.Millisecond); ; {
		select {
		case line, open := <-lines:
			if !open {
				return
			}
			orders[line]()
			fmt.Println("ok")
		case <-clock:
			for _, world := range worlds {
				if ticking {
					world.tick()
				}
			}
		}
	}
}

func must[T any](value T, err error) T {
	check(err)
	return value
}

func check(err error) {
	if err != nil {
		log.Fatal(err)
	}
}
