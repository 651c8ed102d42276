<?php

// Reports last week's sales with curl and a tool loop, and never looks at what its tool returned.

declare(strict_types=1);

const MOST_CALLS = 4;
const GET_SALES = ['name' => 'get_sales', 'description' => "Last week's sales figures."];

function getSales(): string
{
    $curl = curl_init(getenv('SALES_URL'));
    curl_setopt_array($curl, [CURLOPT_RETURNTRANSFER => true, CURLOPT_TIMEOUT => 3]);
    return (string) curl_exec($curl);
}

function ask(array $messages): object
{
    $curl = curl_init((getenv('OPENAI_BASE_URL') ?: 'https://api.openai.com/v1') . '/chat/completions');
    curl_setopt_array($curl, [
        CURLOPT_RETURNTRANSFER => true,
        CURLOPT_FAILONERROR => true,
        CURLOPT_HTTPHEADER => ['Content-Type: application/json', 'Authorization: Bearer ' . getenv('OPENAI_API_KEY')],
        CURLOPT_POSTFIELDS => json_encode([
            'model' => getenv('MODEL'),
            'messages' => $messages,
            'tools' => [['type' => 'function', 'function' => GET_SALES]],
        ]),
    ]);
    $body = curl_exec($curl) ?: throw new RuntimeException('The model call failed: ' . curl_error($curl));
    return json_decode($body, flags: JSON_THROW_ON_ERROR)->choices[0]->message;
}

function report(): string
{
    $messages = [
        ['role' => 'system', 'content' => 'You write the weekly sales update, in one sentence.'],
        ['role' => 'user', 'content' => 'How were sales last week?'],
    ];
    for ($calls = 0; $calls < MOST_CALLS; $calls++) {
        $messages[] = $message = ask($messages);
        if (empty($message->tool_calls)) {
            return $message->content;
        }
        foreach ($message->tool_calls as $call) {
            $messages[] = ['role' => 'tool', 'tool_call_id' => $call->id, 'content' => getSales()];
        }
    }
    throw new RuntimeException('The model never answered.');
}

echo report(), "\n";
