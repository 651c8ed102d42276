import { lintCases } from "../../../../test/support/lint-cases.ts";

lintCases("vague-tool-description", {
  "docstrings.py": `
    @tool
    def read(url: str): # warning
        """Read a web page."""
    @tool
    def search(query: str): # unsure
        """Search the notes."""
    @tool
    def demanded(query: str): # warning
        """Required for research. It does not know the news."""
    @tool
    def careful(url: str):
        """Read a page whose URL you were given. It cannot search."""
    @tool
    def picture(path: str): # unsure
        """Gives a picture in the format required for printing."""
    @tool
    def edit(path: str, text: str): # unsure
        """Edits a file.

        1. Parameters:
           text: required for an insert"""
    @tool
    def trigger(url: str): # unsure
        """Calls a webhook that is already set up."""
    @tool
    def add(a: int):
        """Add."""`,
  "schemas.ts": `
    const Input = z.object({ pageUrl: z.string() });
    const a = tool({ description: "Fetch a page. Use it whenever you need facts.", inputSchema: Input }); // warning
    const b = tool({ description: "Fetch a page. " + "Do not use it for search engines.", inputSchema: Input });
    const c = tool({ description: describe(), inputSchema: Input, execute() {} });
    const d = { name: "read", description: "REQUIRED for any research task.", parameters: { properties: { url: {} } } }; // warning`,
});

lintCases("vague-tool-description", {
  "a tool with no schema.js": `
    const pageTool = { name: "page", description: "Required for research.", execute: (url) => load(url) }; // warning
    const siteTool = { name: "site", description: "Required for research.", execute: ({ url }) => load(url) }; // warning
    const command = { name: "open", description: "Opens a web page.", execute: (url) => load(url) };`,
});

const reader = (description: string, url = "", mode = "") =>
  `tool({ description: "${description}", inputSchema: z.object({ url: z.string().describe("${url}"), mode: z.string().describe("${mode}") }) });`;

lintCases("vague-tool-description", {
  "what is required.ts": [
    reader("Reads a page. Not for search engines. Set mode to pdf (required for PDF files)."),
    reader("Reads a page. Not for search engines. A login is required for some sites."),
    reader("Reads a page. Not for search engines. Required: url."),
    reader("Reads a page. Not for search engines. Give a mode if it is required."),
    `${reader("Reads a page, and is required for research. Not for search engines.")} // warning`,
    `${reader("Reads a page. Not for search engines. This tool is mandatory.")} // warning`,
  ].join("\n"),
  "what a negation is about.ts": [
    `${reader("Reads a web page.", "", "Not for scripts.")} // warning`,
    `${reader("Reads a web page.", "The home page if not given.")} // warning`,
    `${reader("Reads a web page. It does not need a key, and no login is required.")} // warning`,
    reader("Reads a web page.", "An address that you were given, never a guess."),
    reader("Reads a web page. If you have no address, do not use it."),
  ].join("\n"),
  "the entries of a docstring.py": `
    @tool
    def read(url: str, lang: str): # warning
        """Reads a web page.

        Args:
            url: The page.
            lang (str): The language,
                not the country.
        Returns:
            The text, not the markup."""
    @tool
    def careful(url: str, lang: str):
        """Reads a web page.

        Args:
            lang: The language.
            url: The page, not a search."""`,
  "a tool that its methods describe.php": `
    <?php
    class PageTool extends BaseTool { // warning
        public function name(): string { return 'read_page'; }
        public function description(): string { return 'Reads any URL.'; }
        public function parametersSchema(): array { return ['properties' => ['url' => ['type' => 'string']]]; }
        public function execute(array $args): array { return load($args['url']); }
    }
    class Browse implements Capability { // warning
        public function getDescription(): string { return 'Opens a web page.'; }
        public function getParameters(): array { return ['properties' => ['url' => ['type' => 'string']]]; }
        public function handle(array $args): array { return load($args['url']); }
    }`,
});
