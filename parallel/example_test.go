package parallel_test

import (
	"fmt"
	"log"

	"github.com/massdebug/massdebug/parallel"
)

type squares struct{ out [5]int }

func (s *squares) Do(_, task int) { s.out[task] = task * task }

func Example() {
	pool, err := parallel.New(0)
	if err != nil {
		log.Fatal(err)
	}
	defer pool.Close()

	job := &squares{}
	err = pool.Run(job, len(job.out), pool.Workers())
	fmt.Println(job.out, err)
	// Output: [0 1 4 9 16] <nil>
}
