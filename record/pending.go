package record

import "sync"

// pending counts the jobs in progress. Unlike a WaitGroup, it may gain a job while someone waits.
type pending struct {
	mu    sync.Mutex
	count int
	idle  chan struct{} // closed when count returns to 0
}

func (p *pending) Add() {
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.count == 0 {
		p.idle = make(chan struct{})
	}
	p.count++
}

func (p *pending) Done() {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.count--
	if p.count == 0 {
		close(p.idle)
	}
}

func (p *pending) Wait() {
	p.mu.Lock()
	idle := p.idle
	p.mu.Unlock()
	if idle != nil {
		<-idle
	}
}
