/** What `init` writes. Prose follows "#" and one space. Every other comment is a setting to uncomment. */
export const TEMPLATE = `# failloud's settings. All are optional, and flags win over them.
# Keep secrets out of this file: \${NAME} reads an environment variable.

# observe only records. enforce labels failed tools, marks or stops cover-ups, and rejects broken replies.
# strict also halts at a failed tool.
mode: enforce

# Where model calls go, with or without /v1. Without it, \`run\` follows the agent's own settings.
#upstream: http://localhost:11434

# Who answers when the upstream fails. A fallback on another origin never gets the caller's key.
#fallbacks:
#  - url: https://llm.example.com/v1
#    key: \${FALLBACK_API_KEY}
#    model: backup-model

# off, warning or error, by rule.
#rules:
#  reasoning-leak: error

# What a good result looks like, by tool.
#tools:
#  get_sales:
#    requiredKeys: [total]
#  read_log:
#    exempt: true

# Under \`serve\`, a mode, rules and tools for one caller, by its x-failloud-caller header or its own \`tokens\`.
#callers:
#  billing:
#    mode: observe

# Ceilings for one run.
#budget:
#  calls: 50
#  seconds: 600

# Where calls are recorded: a SQLite file, or a postgres:// URL that replicas share.
#ledger:
#  url: .failloud/ledger.db
#  bodies: false
#  retentionDays: 30

# Who is told when \`serve\` sees trouble: a webhook, slack, ntfy or command. Try it with \`failloud alert --test\`.
#alerts:
#  to:
#    - webhook: https://alerts.example.com/failloud

# What \`serve\` proves on a schedule. An upstream that fails \`tools\` gets no calls with tools until it passes.
#probes:
#  - cron: "*/15 * * * *"
#    doctor:
#      probes: tools
#      model: your-model
#  - cron: "0 7 * * *"
#    timezone: Europe/Oslo
#    needle:
#      command: [python, agent.py, "{prompt}"]

# Fetched every minute, so that an outside service notices when \`serve\` stops.
#heartbeat: https://uptime.example.com/ping

# Tell the model today's date.
#dateLine: true
`;
