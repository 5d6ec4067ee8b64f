// Built only in the workspace, which supplies the product and its libraries.
module github.com/wickgate/wickgate/bench

go 1.26.0

require github.com/google/pprof v0.0.0-20261207092506-5fc685c84086
