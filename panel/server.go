package panel

import (
	"crypto/rand"
	"fmt"
	"io"
	"log"
	"net"
	"net/http"
	"net/url"
	"strconv"
	"sync"
	"time"

	"github.com/massdebug/massdebug/debugcore"
)

// Server is a panel with a listener of its own.
type Server struct {
	handler   *Handler
	http      *http.Server
	url       string
	served    chan struct{} // closed when the server's goroutine ends
	closeOnce sync.Once
	active    *sync.Map // the connections that are in the middle of a request
}

// Serve starts a panel for d, which may be nil if there is a registry or no world yet. If d
// is a past tick, the panel opens there, offers the rest of its recording, and needs no Tick.
//
// An address without a host, such as ":8080", listens on loopback, and an empty address also takes
// any free port. An address other than loopback needs a token: without [WithToken], Serve generates
// one and puts it in [Server.URL].
func Serve(d *debugcore.Debugger, addr string, options ...Option) (*Server, error) {
	host, listener, err := listen(addr)
	if err != nil {
		return nil, err
	}
	bound := listener.Addr().(*net.TCPAddr)
	c := newConfig(options)
	c.access.hosts = append(c.access.hosts, host)
	if !bound.IP.IsLoopback() && c.access.token == "" {
		c.access.token = rand.Text()
	}
	if bound.IP.IsUnspecified() {
		host = "127.0.0.1"
	}
	handler, err := newHandler(d, c)
	if err != nil {
		listener.Close()
		return nil, err
	}

	address := url.URL{Scheme: "http", Host: net.JoinHostPort(host, strconv.Itoa(bound.Port))}
	if c.access.token != "" {
		address.Path = "/"
		address.RawQuery = url.Values{"token": {c.access.token}}.Encode()
	}
	s := &Server{handler: handler, url: address.String(), served: make(chan struct{}), active: new(sync.Map)}
	s.http = &http.Server{
		Handler:      handler,
		ConnState:    s.track,
		ReadTimeout:  time.Minute,
		WriteTimeout: time.Minute,
		IdleTimeout:  time.Minute,
		ErrorLog:     log.New(io.Discard, "", 0), // the terminal belongs to the host
	}
	go func() {
		defer close(s.served)
		_ = s.http.Serve(listener) // Serve retries by itself, and returns once the server is closed
	}()
	return s, nil
}

func (s *Server) track(conn net.Conn, state http.ConnState) {
	if state == http.StateActive {
		s.active.Store(conn, nil)
	} else {
		s.active.Delete(conn)
	}
}

func (s *Server) busy() bool {
	for range s.active.Range {
		return true
	}
	return false
}

func listen(addr string) (host string, listener net.Listener, err error) {
	if addr == "" {
		addr = ":0"
	}
	host, port, err := net.SplitHostPort(addr)
	if err != nil {
		return "", nil, fmt.Errorf("panel: %w: want host:port, such as 127.0.0.1:8080", err)
	}
	if host == "" {
		host = "127.0.0.1"
	}
	listener, err = net.Listen("tcp", net.JoinHostPort(host, port))
	if err != nil {
		return "", nil, fmt.Errorf("panel: %w; choose another address, or port 0 for any free one", err)
	}
	return host, listener, nil
}

// URL returns the page's address, such as "http://127.0.0.1:8080". If there is a token, it ends
// in "/?token=…".
func (s *Server) URL() string {
	if s == nil {
		return ""
	}
	return s.url
}

// Close frees the port, drops the viewers and ends waiting requests with status 503. It needs no
// Tick, leaves the debugger open, and may be called again or on a nil Server.
func (s *Server) Close() error {
	if s == nil {
		return nil
	}
	s.closeOnce.Do(func() {
		s.handler.Close()
		// Wait for active requests by hand. http.Server.Shutdown would wait too, but it takes numbers
		// from the global math/rand, which the host may depend on.
		start := time.Now()
		for s.busy() && time.Since(start) < s.handler.timeouts.grace {
			time.Sleep(time.Millisecond)
		}
		s.http.Close()
		<-s.served
	})
	return nil
}
