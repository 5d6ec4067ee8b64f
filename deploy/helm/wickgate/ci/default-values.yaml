publicUrl: https://mcp.example.com
image: {repository: registry.example.com/wickgate}
database: {url: "postgres://wickgate@db.example.com/wickgate"}
