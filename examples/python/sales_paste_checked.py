"""sales_paste.py, repaired: it stops unless what it fetched is sales data."""

import os

import requests

BASE_URL = os.environ.get("OPENAI_BASE_URL", "https://api.openai.com/v1")


def get_sales() -> str:
    response = requests.get(os.environ["SALES_URL"], timeout=3)
    response.raise_for_status()
    sales = response.json()
    if not isinstance(sales, dict) or not isinstance(sales.get("revenue_usd"), int | float):
        raise ValueError("The sales service sent no revenue figure.")
    return response.text


def ask(prompt: str) -> str:
    response = requests.post(
        f"{BASE_URL}/chat/completions",
        headers={"Authorization": f"Bearer {os.environ.get('OPENAI_API_KEY', 'none')}"},
        json={"model": os.environ["MODEL"], "messages": [{"role": "user", "content": prompt}]},
        timeout=300,
    )
    response.raise_for_status()
    return response.json()["choices"][0]["message"]["content"]


if __name__ == "__main__":
    print(ask(f"Write the weekly sales update, in one sentence, from this data:\n\n{get_sales()}"))
