library: yt_dlp
distribution: yt-dlp
source: yt_dlp/YoutubeDL.py
tested: "2026.12.12"
calls:
  - names: [yt_dlp.YoutubeDL.download, yt_dlp.YoutubeDL.extract_info]
    compute: none
