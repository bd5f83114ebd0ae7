.PHONY: build test lint clean

build: ## Build the programs into bin/
	CGO_ENABLED=0 go build -trimpath -o bin/ ./cmd/...

test: ## Run the tests; they need only Go and git
	go test -count=1 ./...

lint: ## Run golangci-lint on all code
	golangci-lint run ./...

clean: ## Remove what was built
	rm -rf bin dist
