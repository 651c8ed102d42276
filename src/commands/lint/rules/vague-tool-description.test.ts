import { lintCases } from "../../../../test/support/lint-cases.ts";

lintCases("vague-tool-description", {
  "docstrings.py": `
    @tool
    def read(url: str): # error
        """Read a web page."""
    @tool
    def search(query: str): # warning
        """Search the notes."""
    @tool
    def demanded(query: str): # error
        """Required for research. It does not know the news."""
    @tool
    def careful(url: str):
        """Read a page whose URL you were given. It cannot search."""
    @tool
    def picture(path: str): # warning
        """Gives a picture in the format required for printing."""
    @tool
    def edit(path: str, text: str): # warning
        """Edits a file.

        1. Parameters:
           text: required for an insert"""
    @tool
    def trigger(url: str): # warning
        """Calls a webhook that is already set up."""
    @tool
    def add(a: int):
        """Add."""`,
  "schemas.ts": `
    const Input = z.object({ pageUrl: z.string() });
    const a = tool({ description: "Fetch a page. Use it whenever you need facts.", inputSchema: Input }); // error
    const b = tool({ description: "Fetch a page. " + "Do not use it for search engines.", inputSchema: Input });
    const c = tool({ description: describe(), inputSchema: Input, execute() {} });
    const d = { name: "read", description: "REQUIRED for any research task.", parameters: { properties: { url: {} } } }; // error`,
});

lintCases("vague-tool-description", {
  "a tool with no schema.js": `
    const pageTool = { name: "page", description: "Required for research.", execute: (url) => load(url) }; // error
    const siteTool = { name: "site", description: "Required for research.", execute: ({ url }) => load(url) }; // error
    const command = { name: "open", description: "Opens a web page.", execute: (url) => load(url) };`,
});
