/** What `init` writes. Prose follows "#" and one space. Every other comment is a setting to uncomment. */
export const TEMPLATE = `# failloud's settings. All are optional, and flags win over them.
# Keep secrets out of this file: \${NAME} reads an environment variable.

# observe only records. enforce labels failed tool results and rejects broken replies. strict also halts at a failed tool.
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

# Ceilings for one run.
#budget:
#  calls: 50
#  seconds: 600

# Tell the model today's date.
#dateLine: true
`;
