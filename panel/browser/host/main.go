// Command host is the simulation that the browser tests look at. It prints the panel's address,
// and then reads commands from standard input, one on each line, and answers each with "ok".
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
	linger := flag.Bool("linger", false, "end the run of that world, and linger")
	wreck := flag.Bool("wreck", false, "serve a file that ends in a panic")
	optional := flag.String("world", "", "serve one of the optional worlds")
	farm := flag.String("farm", "", "serve the farm: paused, full, long, windy or files")
	addr := flag.String("addr", "", "where to listen")
	flag.Parse()
	var registry debugcore.Registry
	yard := newYard("yard", &registry)
	twin := newYard("yard twin", &registry)
	worlds := []*scene{yard, twin, newPond(&registry), newLedger(&registry)}
	primary := yard.debugger
	chosen := yard
	if *optional != "" {
		chosen = optionalScenes[*optional](&registry)
		worlds = append(worlds, chosen)
		primary = chosen.debugger
	}
	if *recorded || *saved || *linger {
		regatta, recorder := newRegatta("regatta", 0, &registry)
		rival, _ := newRegatta("rival", 30, &registry)
		worlds = append(worlds, regatta, rival)
		primary = regatta.debugger
		if *saved {
			primary = lastSavedTick(recorder)
		}
	}
	if *wreck {
		primary = lastMomentOfWreck()
	}
	if *farm != "" {
		var live *scene
		primary, live = farmInWay(*farm, &registry)
		if live != nil {
			worlds = append(worlds, live)
		}
	}
	serve := func(addr string) *panel.Server {
		return must(panel.Serve(primary, addr, panel.WithRegistry(&registry), panel.WithToken("for the tests")))
	}
	server := serve(*addr)
	fmt.Println(server.URL())

	if *linger {
		server.Linger(context.Background())
	}

	ticking := true
	commands := map[string]func(){
		"hang":     func() { ticking = false },
		"tick":     func() { ticking = true },
		"poison":   yard.poison,
		"walk":     yard.walk,
		"recycle":  yard.recycle,
		"respawn":  chosen.respawn,
		"outlines": yard.printOutlines,
		"diverge": func() {
			twin.poison()
			fmt.Println(twin.ticks + 1)
		},
		"detach": func() {
			for _, world := range worlds {
				world.debugger.Close()
			}
		},
		"stop": func() { server.Close() },
		"start": func() {
			previous := must(url.Parse(server.URL()))
			server = serve(previous.Host)
		},
	}

	lines := make(chan string)
	go func() {
		defer close(lines)
		input := bufio.NewScanner(os.Stdin)
		for input.Scan() {
			lines <- input.Text()
		}
	}()
	clock := time.Tick(20 * time.Millisecond)
	for {
		select {
		case line, open := <-lines:
			if !open {
				return
			}
			commands[line]()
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
