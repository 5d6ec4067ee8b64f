apiVersion: v2
name: wickgate
description: An MCP gateway that serves HTTP APIs, MCP servers and Go functions as governed tools
type: application
version: 0.1.0
appVersion: 0.1.0
kubeVersion: ">=1.27.0-0"
