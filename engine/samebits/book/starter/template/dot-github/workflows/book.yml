name: Book

on:
  push:
  pull_request:

permissions:
  contents: read

jobs:
  book:
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@v5
        with:
          fetch-depth: 0 # a review reads old pins
      - uses: actions/setup-python@v6
        with:
          python-version: "3.15"
      - run: pip install -r requirements.txt
      - run: snakemake
      - uses: actions/upload-pages-artifact@v4
        with:
          path: site
      - name: Write the review
        if: failure() || github.event_name == 'pull_request'
        env:
          BASE: ${{ github.event.pull_request.base.sha || 'HEAD' }}
        run: samebits pins review --against "$BASE" --output review.html
      - uses: actions/upload-artifact@v4
        if: failure() || github.event_name == 'pull_request'
        with:
          name: review
          path: review.html

  deploy:
    if: github.event_name == 'push' && github.ref == 'refs/heads/main'
    needs: book
    runs-on: ubuntu-latest
    concurrency: pages
    permissions:
      pages: write
      id-token: write
    environment:
      name: github-pages
      url: ${{ steps.deploy.outputs.page_url }}
    steps:
      - id: deploy
        uses: actions/deploy-pages@v4
