// Command profiled is wickgate with Go's profiler on the address in PPROF_LISTEN.
package main

import (
	"log"
	"net/http"
	_ "net/http/pprof"
	"os"

	"github.com/wickgate/wickgate/app"
)

func main() {
	if address := os.Getenv("PPROF_LISTEN"); address != "" {
		go func() { log.Fatal(http.ListenAndServe(address, nil)) }()
	}
	app.Run()
}
