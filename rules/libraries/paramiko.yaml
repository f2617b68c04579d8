library: paramiko
source: paramiko/client.py, transport.py and sftp_client.py
tested: "5.1.0"
calls:
  - names: [paramiko.SSHClient, paramiko.Transport, paramiko.SFTPClient.from_transport]
    returns: paramiko.Remote
  - names: [paramiko.Remote.*]
    compute: none
    returns: paramiko.Remote
