library: paramiko
source: none needed, as these calls only wait for a server
tested: "5.1.0"
calls:
  - names: [paramiko.SSHClient, paramiko.Transport, paramiko.SFTPClient.from_transport]
    returns: paramiko.Remote
  - names: [paramiko.Remote.*]
    compute: none
    returns: paramiko.Remote
